#pragma once
#include <string>
#include <vector>

#ifndef SAMPLE_SHARED
#define SAMPLE_SHARED
typedef struct {
  int shared;
} Shared;
#endif

namespace outer::inner {
enum class Mode : unsigned char { kOff, kOn = 200 };
constexpr char kName[] = "name";
constexpr unsigned kMask = 1U << 3;
struct Item {
  int id{7};
  bool live = true;
};
struct Options {
  std::vector<Item> items;
};
using Callback = int (*)(Mode);
int Send(const std::string& text, const std::vector<Item>& items);
int Send(const Options& options, unsigned& sent, Callback callback = nullptr);
extern "C" int Plain(Mode mode);
template <typename T>
T Generic(T value);
}  // namespace outer::inner
