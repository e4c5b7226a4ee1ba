#include "stubs/core/outline.h"

#include <vector>

#include "stubs/core/apis.h"

namespace fakenpu {
namespace {

using catalog::Kind;
using catalog::Passing;

Outline OutlineOf(uint32_t id, const catalog::Function& function) {
  Outline outline{HandlerOf(id), 0, static_cast<uint8_t>(function.parameters.size), -1};
  for (size_t index = function.parameters.size; index-- > 0;) {
    const Passing passing = function.parameters[index].passing;
    const Kind kind = function.parameters[index].type->kind;
    if (passing == Passing::kValue && kind == Kind::kText) outline.first_text = static_cast<int8_t>(index);
    if (passing == Passing::kOut && kind <= Kind::kPointer && kind != Kind::kCharacters) {
      outline.plain_outputs |= 1U << index;
    }
  }
  return outline;
}

}  // namespace

const Outline* Outlines() {
  static const auto& outlines = *new std::vector<Outline>([] {
    std::vector<Outline> all;
    all.reserve(Functions().size);
    for (const catalog::Function& function : Functions()) all.push_back(OutlineOf(all.size(), function));
    return all;
  }());
  return outlines.data();
}

}  // namespace fakenpu
