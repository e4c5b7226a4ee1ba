// What the core asks of the simulated hardware, about which it knows nothing else. //stubs/ascend answers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario.h"
#include "stubs/catalog/word.h"
#include "stubs/core/stack.h"

namespace fakenpu {

struct Call;
struct Refusal;

namespace backend {

// The simulated hardware of a process or of one test, and what it keeps for a thread.
class State {
 public:
  virtual ~State() = default;
};

// Throws scenario::Error for a machine that cannot be built.
void CheckMachine(const scenario::Scenario& scenario);

// False for null, a handle or device memory. Takes no lock.
bool IsHostAddress(Word word);

// Appends a handle's name, such as "stream#2", if the word is one. Works in any process.
bool AppendHandleName(std::string& out, Word word);

// Appends a name such as "mem#1+64", if the word points into memory that we gave out.
bool AppendAddressName(std::string& out, Word word);

// For a parameter that holds C++ containers, which the catalogue calls opaque: appends its value as JSON, if it can.
bool AppendContents(std::string& out, const catalog::Function& function, const Word* arguments, size_t parameter);

// What a rule can test of such a parameter: the numbers and texts among its fields or, with no name, itself.
struct Member {
  const char* name;
  const catalog::Type* type;
  Word word;
  std::string text;
};

// With no `arguments`, only names and types mean anything. Empty if the value cannot be read.
std::vector<Member> MembersOf(const catalog::Function& function, const Word* arguments, size_t parameter);

// The physical id of the device that a call is about.
std::optional<uint32_t> DeviceOf(const Call& call);

// A rule with a site, as a sweep makes them, has fired for the first time.
void OnSiteFault(const Call& call);

// Before a call's model runs.
void OnModelledCall(const Call& call);

// Leaves what a status other than success leaves, whether it was scripted or real. `refusal` may be null.
void OnStatus(const Call& call, Word status, const Refusal* refusal);

// Breaks the device that the call is about. False if there is none.
bool BreakDevice(const Call& call, Word status, scenario::Cure cure);

// For a memory fault at `address`: whether it is device memory and, if so, reports it. Runs in a signal handler.
bool ReportHostAccess(uintptr_t address, const Stack& stack);

// With the model locked, before a fork.
void OnFork(State& machine);

// With the model locked, for each machine. The child's other threads are gone.
void OnForkedChild(State& machine);

// With the model locked, when the process or the test that had the machine ends.
void OnEnd(State& machine);

}  // namespace backend
}  // namespace fakenpu
