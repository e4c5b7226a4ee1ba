// Calls every function of the catalogue with each of its arguments in turn null, zero, stale or huge. None may crash.
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <map>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

using catalog::Kind;
using catalog::Passing;

constexpr size_t kRoom = 64 << 10;
constexpr Word kWildHandle = 0x1230;

int DoNothing() { return 0; }

template <typename T>
Word Address(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

bool Has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Good and bad values for any parameter. The program's own pointers are never wild: those crash the real runtime too.
class Values {
 public:
  Values() {
    OK(aclrtSetDevice(0));
    aclrtContext context = nullptr;
    OK(aclrtGetCurrentContext(&context));
    handles_ = {{"tream", {Address(NewStream()), Gone(NewStream(), aclrtDestroyStream)}},
                {"vent", {Address(NewEvent()), Gone(NewEvent(), aclrtDestroyEvent)}},
                {"otify", {Address(NewNotify()), Gone(NewNotify(), aclrtDestroyNotify)}},
                {"ontext", {Address(context), kWildHandle}}};
    device_ = {Address(OnDevice(0, kRoom)), Gone(OnDevice(0), aclrtFree)};
    for (Word& room : rooms_) room = Address(Pinned(0, kRoom));
  }

  // The good one first.
  std::vector<Word> For(const catalog::Function& function, size_t index) const {
    const catalog::Parameter& parameter = function.parameters[index];
    const std::string_view type = parameter.spelling;
    const std::string_view name = parameter.name;
    const Word room = rooms_[index];
    std::memset(reinterpret_cast<void*>(room), 0, kRoom);
    const bool pointer = Has(type, "*") || Has(type, "[");
    if (Has(type, "&") || (parameter.passing != Passing::kValue && !pointer)) return {room};
    if (parameter.passing != Passing::kValue) return {room, 0};
    const catalog::Type& value = *parameter.type;
    if (value.kind == Kind::kText) return {Address("name"), 0, Address("")};
    if (value.kind == Kind::kBool) return {0, 1};
    if (value.kind == Kind::kFloat) return {0};
    if (value.kind != Kind::kPointer) {
      const Word most = UINT64_MAX >> (64 - 8 * value.size);
      const Word good = value.enumerators.size != 0 ? value.enumerators[value.enumerators.size / 2].value
                        : Has(name, "ize")          ? 32
                                                    : 1;
      return {good, 0, value.kind == Kind::kSigned ? UINT64_MAX : most, most >> 1};
    }
    if (Has(type, "allback") || Has(type, "allBack") || Has(type, "(*") || type == "fakenpu_function" ||
        (Has(type, "Func") && !Has(type, "Handle")) || Has(type, "ProfCtrlHandle") || Has(type, "CommandHandle")) {
      return {Address(DoNothing), 0};
    }
    for (const auto& [part, values] : handles_) {
      if (!pointer && Has(type, part)) return {values.first, 0, values.second, kWildHandle};
    }
    if (!pointer) return {kWildHandle, 0, handles_.at("vent").first};
    const bool on_device = name == "dst" || name == "src" || name == "ptr" || Has(name, "devPtr") ||
                           Has(name, "devAddr") || Has(name, "virPtr");
    if (on_device && !Has(type, "**")) return {device_.first, 0, device_.second, device_.first + kRoom - 1, room};
    return {room, 0};
  }

 private:
  static Word Gone(void* handle, aclError (*release)(void*)) {
    OK(release(handle));
    return Address(handle);
  }

  std::map<std::string_view, std::pair<Word, Word>> handles_;
  std::pair<Word, Word> device_;
  std::array<Word, catalog::kMostParameters> rooms_{};
};

// Where a child has got to, for its parent to read.
struct Position {
  uint32_t function;
  size_t attempt;
  std::array<Word, catalog::kMostParameters> words;
};

// Makes a function's attempts, from `position` on. A call that blocks, as some rightly do, ends the process with
// SIGALRM.
void Attempt(Position& position) {
  const catalog::Function& function = catalog::BuiltInApi().functions[position.function];
  const Values values;
  size_t attempt = 0;
  const auto call = [&](size_t changed, size_t choice, bool others_zero) {
    if (attempt++ < position.attempt) return;
    for (size_t index = 0; index < function.parameters.size; ++index) {
      const std::vector<Word> choices = values.For(function, index);
      position.words[index] = choices[index == changed ? choice : others_zero && choices.size() > 1 ? 1 : 0];
    }
    itimerval timer{{}, {0, 300'000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
    fakenpu_call(position.function, position.words.data());
    timer = {};
    setitimer(ITIMER_REAL, &timer, nullptr);
    ++position.attempt;
  };
  call(SIZE_MAX, 0, true);
  for (size_t index = 0; index < function.parameters.size; ++index) {
    for (size_t choice = values.For(function, index).size(); choice-- > 1;) call(index, choice, false);
  }
  call(SIZE_MAX, 0, false);
  // Work that was queued with those arguments must not crash either.
  aclrtSynchronizeDeviceWithTimeout(1);
}

void AttemptAll() {
  const auto functions = catalog::BuiltInApi().functions;
  auto& position = *static_cast<Position*>(
      mmap(nullptr, sizeof(Position), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  while (position.function < functions.size) {
    const catalog::Function& function = functions[position.function];

    if (fork() == 0) {
      Attempt(position);
      _exit(0);
    }
    int status = 0;
    wait(&status);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
      ++position.attempt;
      continue;
    }
    if (status != 0) {
      std::string words;
      for (size_t index = 0; index < function.parameters.size; ++index) {
        words += std::string(" ") + function.parameters[index].name + "=" +
                 testing::PrintToString(reinterpret_cast<void*>(position.words[index]));
      }
      ADD_FAILURE() << "status " << status << " in " << function.name << words;
    }
    position = {position.function + 1, 0, {}};
  }
}

TEST(EveryFunction, SurvivesNullZeroStaleAndHugeArguments) {
  const RunResult run =
      RunProgram(R"({"machine": {"time_scale": 0.000001}, "checks": {"unmodelled": "off", "leak": "off",
      "use-after-free": "off", "double-free": "off", "invalid-free": "off", "out-of-bounds": "off", "stale-handle": "off",
      "in-flight": "off", "race": "off", "deadlock": "off", "wrong-direction": "off", "after-finalize": "off"}})",
                 AttemptAll);
  EXPECT_EQ(run.report["/exit"], "0") << run.out;
  EXPECT_FALSE(Contains(run.report["/failures"], "could not be carried out")) << run.report["/failures"];
  EXPECT_GT(run.trace.size(), 5 * catalog::BuiltInApi().functions.size);
}

}  // namespace
}  // namespace fakenpu::test
