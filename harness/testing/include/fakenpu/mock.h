// A GoogleMock mock of one function of the API. While it lives it sees every call of that function, from any thread.
//
//   fakenpu::mock::aclrtMalloc allocate;
//   EXPECT_CALL(allocate, Call(_, 64, _)).WillOnce(Return(207001)).WillRepeatedly(DoDefault());
#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "fakenpu/internal/sinks.h"
#include "fakenpu/internal/word.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

template <typename Signature>
class FunctionMock;

template <typename Result, typename... Parameters>
class FunctionMock<Result(Parameters...)> : public ::testing::MockFunction<Result(Parameters...)> {
  using Base = ::testing::MockFunction<Result(Parameters...)>;

 public:
  // As in FunctionMock<decltype(aclrtFree)>("aclrtFree").
  explicit FunctionMock(const std::string& function, Where where = Where()) {
    std::string problem;
    const int id = fakenpu_function_id(function.c_str(), sizeof...(Parameters), internal::Into(problem));
    if (internal::Check(problem, where)) Start(id);
  }

  // Waits for calls that other threads have begun.
  ~FunctionMock() {
    if (mock_ != nullptr) fakenpu_mock_remove(mock_);
  }

  // The default action: the scenario, then the device. An action may call it, with other arguments too.
  Result Default(Parameters... arguments) {
    const Word words[] = {ToWord<Parameters>(arguments)..., _GLIBCXX_USE_CXX11_ABI};
    std::unique_lock<std::mutex> lock(mutex_);
    const auto mock = mock_;
    lock.unlock();
    [[maybe_unused]] const Word result = fakenpu_mock_default(mock, words);
    if constexpr (!std::is_void_v<Result>) return FromWord<Result>(result);
  }

  // What EXPECT_CALL and ON_CALL expand to.
  using Base::gmock_Call;
  ::testing::MockSpec<Result(Parameters...)> gmock_Call(::testing::Matcher<Parameters>... matchers) {
    KeepDefaultAction();
    return Base::gmock_Call(std::move(matchers)...);
  }

 protected:
  explicit FunctionMock(int id) { Start(id); }

 private:
  void Start(int id) {
    KeepDefaultAction();
    // Another thread's call may arrive before this returns.
    const std::lock_guard<std::mutex> lock(mutex_);
    mock_ = fakenpu_mock_add(static_cast<uint32_t>(id), _GLIBCXX_USE_CXX11_ABI, Answer, this);
  }

  // Mock::VerifyAndClear drops it, after which calls would return 0 and do nothing.
  void KeepDefaultAction() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!default_action_.expired()) return;
    const auto token = std::make_shared<char>();
    default_action_ = token;
    Base& base = *this;
    ON_CALL(base, Call(::testing::A<Parameters>()...)).WillByDefault([this, token](Parameters... arguments) {
      return Default(arguments...);
    });
  }

  template <size_t... kIndex>
  Word CallWith([[maybe_unused]] const Word* words, std::index_sequence<kIndex...> /*indices*/) {
    KeepDefaultAction();
    if constexpr (std::is_void_v<Result>) {
      this->Call(FromWord<Parameters>(words[kIndex])...);
      return 0;
    } else {
      return ToWord<Result>(this->Call(FromWord<Parameters>(words[kIndex])...));
    }
  }

  static Word Answer(void* self, const Word* words) {
    return static_cast<FunctionMock*>(self)->CallWith(words, std::index_sequence_for<Parameters...>());
  }

  FakenpuMock* mock_ = nullptr;
  std::mutex mutex_;
  std::weak_ptr<char> default_action_;
};

namespace internal {

template <int kId, typename Signature>
class MockOf : public FunctionMock<Signature> {
 public:
  MockOf() : FunctionMock<Signature>(kId) {}
};

// All functions of one name, told apart by their numbers of parameters.
template <typename... Mocks>
class Overloads : public Mocks... {
 public:
  using Mocks::Call...;
  using Mocks::Default...;
  using Mocks::gmock_Call...;
};

}  // namespace internal
}  // namespace FAKENPU_ABI
}  // namespace fakenpu
