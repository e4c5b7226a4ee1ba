// Must compile against the sample headers and against those generated from their import.
#include <cstddef>
#include <type_traits>

#include "library.h"
#include "sample.h"

static_assert(SAMPLE_FLAGS == 19 && SAMPLE_NEGATIVE == -7 && sizeof SAMPLE_VERSION == 4 && sizeof(SAMPLE_WORD) == 2);
static_assert(SAMPLE_ALL == 0xffffffffffffffff && kLow == -1 && kTop == 0xffffffffU && Mixed::kGreen == 1);
static_assert(sizeof(Tight) == 18 && offsetof(Tight, either) == 10 && alignof(Tight) == 2);
static_assert(std::is_same_v<TightHandle, Tight*>);
static_assert(sizeof(Packed) == 17 && offsetof(Packed, loose[1].second) == 13);
static_assert(offsetof(Mixed, name) == 1 && offsetof(Mixed, y) == 20 && offsetof(Mixed, part) == 24);
static_assert(offsetof(Mixed, aligned) == 32 && offsetof(Mixed, rest) == 56 && alignof(Mixed) == 32);
static_assert(Point().x == 3 && Point(5).x == 5 && Point().y == 2);
static_assert(std::is_same_v<decltype(Log), void(void (*)(const char*), const char*, ...)>);
static_assert(std::is_same_v<decltype(OnlyInCpp()), int>);

namespace outer::inner {
static_assert(sizeof(Mode) == 1 && static_cast<int>(Mode::kOn) == 200 && kName[3] == 'e' && kMask == 8);
static_assert(Item().id == 7 && Item().live);
static_assert(std::is_same_v<decltype(Send(Options(), std::declval<unsigned&>())), int>);
}  // namespace outer::inner
