// Waking a thread on an idle core takes tens of microseconds, far longer than most stand-ins run. So whoever expects
// one soon looks for a moment before it sleeps.
#pragma once

#include <algorithm>
#include <chrono>

#include "stubs/core/model_lock.h"

namespace fakenpu::device {

class Spinner {
 public:
  // With the model unlocked. Where that was in vain, as on one core, it is tried ever more seldom.
  template <typename Condition>
  bool Until(const Condition& holds) {
    if (skips_left_ > 0) {
      --skips_left_;
      return false;
    }
    for (const Clock::time_point end = Clock::now() + kMoment; Clock::now() < end;) {
      if (!holds()) continue;
      skips_ = 0;
      return true;
    }
    skips_left_ = skips_ = std::min(kMostSkips, 2 * skips_ + 1);
    return false;
  }

 private:
  static constexpr std::chrono::microseconds kMoment{50};
  static constexpr int kMostSkips = 255;

  int skips_ = 0;
  int skips_left_ = 0;
};

}  // namespace fakenpu::device
