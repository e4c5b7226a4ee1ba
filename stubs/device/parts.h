// State that others hang on an object, by its type: a check's notes on an allocation, a library's tables on the
// machine.
#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace fakenpu::device {

class Parts {
 public:
  // Null until Get has made it.
  template <typename T>
  T* Find() const {
    for (const auto& [key, part] : parts_) {
      if (key == &key_of<T>) return static_cast<T*>(part.get());
    }
    return nullptr;
  }

  template <typename T>
  T& Get() {
    if (T* part = Find<T>()) return *part;
    return *static_cast<T*>(parts_.emplace_back(&key_of<T>, std::make_shared<T>()).second.get());
  }

  void Clear() { parts_.clear(); }

 private:
  template <typename T>
  static inline char key_of = 0;

  std::vector<std::pair<const void*, std::shared_ptr<void>>> parts_;
};

}  // namespace fakenpu::device
