// Scripting results and reading calls, which an Npu, a Scope and their dump() all offer. Any thread may use these.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "fakenpu/call.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {
namespace internal {

class Results {
 public:
  // From now on every call returns this: a number, a code's name, text or nullptr. A failure replaces the call, and a
  // success runs the model first. A failure that is still set at the end must have been returned at least once.
  template <typename Result>
  void SetFuncRet(const std::string& function, const Result& result, Where where = Where()) {
    std::string problem;
    if constexpr (std::is_arithmetic_v<Result> || std::is_enum_v<Result>) {
      fakenpu_result_set(test_, function.c_str(), static_cast<int64_t>(result), nullptr, where, Into(problem));
    } else if constexpr (std::is_null_pointer_v<Result>) {
      fakenpu_result_set(test_, function.c_str(), 0, nullptr, where, Into(problem));
    } else {
      fakenpu_result_set(test_, function.c_str(), 0, std::string(result).c_str(), where, Into(problem));
    }
    Check(problem, where);
  }

  // What SetFuncRet, or else the scenario's "returns", has for the function.
  int GetFuncRet(const std::string& function, int otherwise = 0, Where where = Where()) const {
    int64_t result = otherwise;
    if (CheckFunction(function, where)) fakenpu_result_get(test_, function.c_str(), &result);
    return static_cast<int>(result);
  }

  void ClearFuncRet() { fakenpu_result_clear(test_, nullptr); }
  void ClearFuncRet(const std::string& function, Where where = Where()) {
    if (CheckFunction(function, where)) fakenpu_result_clear(test_, function.c_str());
  }

  // The finished calls of a function, or of those that a glob matches, in the order in which they began.
  std::vector<RecordedCall> Calls(const std::string& function = "*", Where where = Where()) const {
    std::vector<std::string> records;
    std::string problem;
    fakenpu_calls(test_, function.c_str(), Into(records), Into(problem));
    Check(problem, where);
    return {std::make_move_iterator(records.begin()), std::make_move_iterator(records.end())};
  }

  void ClearCalls() { fakenpu_calls_clear(test_); }

 protected:
  explicit Results(FakenpuTest* test) : test_(test) {}

  FakenpuTest* test() const { return test_; }

 private:
  FakenpuTest* test_;
};

}  // namespace internal
}  // namespace FAKENPU_ABI
}  // namespace fakenpu
