// Which mock answers a function's calls, and who is inside it.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <thread>

#include "stubs/adx/arguments.h"
#include "stubs/core/apis.h"
#include "stubs/core/dispatch.h"
#include "stubs/core/process.h"
#include "stubs/testing/bridging.h"
#include "stubs/testing/interception.h"

namespace fakenpu::test {
class Visit;
}

// The last two members are guarded by tests_mutex.
struct FakenpuMock {
  uint32_t function;
  int string_abi;
  FakenpuAnswer answer;
  void* context;
  fakenpu::test::Interception interception = {};
  FakenpuMock* earlier = nullptr;
  std::list<const fakenpu::test::Visit*> visits = {};
};

namespace fakenpu::test {
namespace {

std::array<std::atomic<FakenpuMock*>, ThreadSlot::kMostFunctions> latest;

[[gnu::tls_model("initial-exec")]] thread_local Visit* innermost = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local bool pass_next_call = false;

}  // namespace

// One call's stay in a mock, which it leaves even if an action throws.
class Visit {
 public:
  explicit Visit(Call& call) : call(call), process(call.thread.slot->pid), outer(std::exchange(innermost, this)) {
    const std::lock_guard lock(tests_mutex);
    mock = latest[call.id];
    // An action that calls its own function means the real one.
    if (outer != nullptr && outer->mock == mock && !outer->in_default) mock = nullptr;
    if (mock != nullptr) place_ = mock->visits.insert(mock->visits.end(), this);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    innermost = outer;
    const std::lock_guard lock(tests_mutex);
    if (mock != nullptr) mock->visits.erase(place_);
  }

  Call& call;
  const pid_t process;
  Visit* const outer;
  FakenpuMock* mock;
  bool in_default = false;
  std::optional<Word> default_result;

 private:
  std::list<const Visit*>::iterator place_;
};

std::optional<Word> AskMock(Call& call) {
  if (latest[call.id].load(std::memory_order_relaxed) == nullptr || std::exchange(pass_next_call, false)) {
    return std::nullopt;
  }
  Visit visit(call);
  if (visit.mock == nullptr) return std::nullopt;
  if (const auto abi = adx::StringAbiOf(call.function, call.arguments); abi && abi != visit.mock->string_abi) {
    FailCall(call,
             fmt::format("the caller of {} was built with _GLIBCXX_USE_CXX11_ABI={}, but its mock with {}, so the "
                         "mock cannot read the arguments; build both alike",
                         call.function.name, *abi, visit.mock->string_abi));
    return std::nullopt;
  }
  const Word result = visit.mock->answer(visit.mock->context, call.arguments);
  if (visit.default_result == result) return result;
  if (visit.default_result) call.firing = {};  // It has fired.
  if (call.function.convention != nullptr) call.outputs = IsFailure(call.function, result) ? 0 : UINT32_MAX;
  return Overrule(call, result);
}

FAKENPU_EXPORT FakenpuMock* fakenpu_mock_add(uint32_t function, int string_abi, FakenpuAnswer answer, void* context) {
  auto* mock = new FakenpuMock{function, string_abi, answer, context};
  const std::lock_guard lock(tests_mutex);
  mock->earlier = latest.at(function).exchange(mock);
  return mock;
}

FAKENPU_EXPORT void fakenpu_mock_remove(FakenpuMock* mock) {
  std::unique_lock lock(tests_mutex);
  if (latest[mock->function] == mock) latest[mock->function] = mock->earlier;
  for (FakenpuMock* later = latest[mock->function]; later != nullptr; later = later->earlier) {
    if (later->earlier == mock) later->earlier = mock->earlier;
  }
  for (Visit* own = innermost; own != nullptr; own = own->outer) {
    if (own->mock != mock) continue;
    mock->visits.remove(own);
    own->mock = nullptr;
  }
  // The threads that were inside at a fork are not in the child.
  const auto is_here = [process = getpid()](const Visit* visit) { return visit->process == process; };
  while (std::any_of(mock->visits.begin(), mock->visits.end(), is_here)) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    lock.lock();
  }
  lock.unlock();
  delete mock;
}

FAKENPU_EXPORT uint64_t fakenpu_mock_default(FakenpuMock* mock, const uint64_t* arguments) {
  Visit* visit = innermost;
  if (visit == nullptr || visit->mock != mock || CurrentThread().call != &visit->call || visit->default_result) {
    pass_next_call = true;
    return fakenpu_call(mock->function, arguments);
  }
  // The action goes on afterwards, and must not hold the model's lock.
  const ModelVisit unlock;
  struct Restore {
    Visit& visit;
    const Word* arguments;
    ~Restore() {
      visit.call.arguments = arguments;
      visit.in_default = false;
    }
  } const restore{*visit, std::exchange(visit->call.arguments, arguments)};
  visit->in_default = true;
  return visit->default_result.emplace(Unmocked(visit->call));
}

}  // namespace fakenpu::test
