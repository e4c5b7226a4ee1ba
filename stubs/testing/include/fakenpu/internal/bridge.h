// What libfakenpu.so exports for fakenpu/testing.h. It has a C++ library of its own, so only plain data crosses.
// Not for direct use: it changes from version to version.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

// Receives bytes, once for each item.
struct FakenpuSink {
  void* context;
  void (*put)(void* context, const char* data, size_t size);
};

struct FakenpuPlace {
  const char* file;
  int line;
};

struct FakenpuTest;

// A `problem` receives the reason if the function could not do its job.

// Never null: with a bad scenario, the test has none.
FakenpuTest* fakenpu_test_begin(bool fresh_machine, const char* scenario, FakenpuPlace place, FakenpuSink problem);
void fakenpu_test_load(FakenpuTest* test, const char* scenario, FakenpuPlace place, FakenpuSink problem);

// Destroys the test. If the verdict is not clean, `failure` receives a file's name and then the verdict, and the line
// is returned. Otherwise warnings are printed. A `skipped` test need not have met its scenario.
int fakenpu_test_end(FakenpuTest* test, bool skipped, FakenpuSink failure);

// For a failure that GoogleTest may no longer count.
void fakenpu_run_fail();

// The result is `text` (a code's name, say) unless that is null.
void fakenpu_result_set(FakenpuTest* test, const char* function, int64_t number, const char* text, FakenpuPlace place,
                        FakenpuSink problem);
bool fakenpu_result_get(FakenpuTest* test, const char* function, int64_t* result);
void fakenpu_result_clear(FakenpuTest* test, const char* function);  // Null for all.

// Each call is passed as the bytes of a record, which the functions below read.
void fakenpu_calls(FakenpuTest* test, const char* glob, FakenpuSink records, FakenpuSink problem);
void fakenpu_calls_clear(FakenpuTest* test);

enum class FakenpuForm : uint8_t { kInteger, kReal, kPointer, kText, kStruct, kWire };

struct FakenpuValue {
  FakenpuForm form;
  uint64_t word;     // For the first three forms; a real number is a double.
  uint64_t passed;   // The argument itself, which may be a pointer to the value.
  bool known;        // Whether there was a value behind that pointer.
  const char* data;  // For the other forms. Lives as long as the record.
  size_t size;
  const char* spelling;
};

struct FakenpuCallFacts {
  const char* function;
  int thread;
  bool injected;
  FakenpuValue result;
};

FakenpuCallFacts fakenpu_call_facts(const char* record);
void fakenpu_call_describe(const char* record, FakenpuSink text);

// The parameter goes by `name` or, if that is null, by `index`.
bool fakenpu_call_value(const char* record, const char* name, size_t index, bool output, FakenpuValue* value,
                        FakenpuSink problem);

// Whether the name or glob covers the function or, for null, any at all; if none, that is a problem.
bool fakenpu_function_matches(const char* glob, const char* function, FakenpuSink problem);

// Files that end in .json, sorted.
void fakenpu_scenarios_in(const char* folder, FakenpuSink paths, FakenpuSink problem);

// These look at the machine that calls go to, and change nothing.
uint64_t fakenpu_current_context(FakenpuSink name);
bool fakenpu_stream_is_idle(const void* stream, FakenpuSink why_not);
void fakenpu_live(FakenpuSink identities);
void fakenpu_describe_live(uint64_t identity, FakenpuSink text);
bool fakenpu_peek(const void* address, size_t size, FakenpuSink bytes, FakenpuSink problem);

// As in dump_wire.h: of a vector of infos, tensor dumps, or units; or a map from type to config.
enum class FakenpuDumpPart : uint8_t { kOperators, kTensors, kSizeRing, kDynamicRing, kStaticRing, kConfigs };

uint64_t fakenpu_dump_now();
void fakenpu_dump_read(FakenpuDumpPart part, uint64_t since, FakenpuSink bytes);
uint64_t* fakenpu_dump_unit(FakenpuDumpPart ring, uint64_t index);
void fakenpu_dump_add_operator(const char* info);
int32_t fakenpu_dump_configure(int32_t type, const char* config);
void fakenpu_dump_force(bool enabled);
bool fakenpu_dump_enabled();
void fakenpu_dump_reset();

struct FakenpuMock;
using FakenpuAnswer = uint64_t (*)(void* context, const uint64_t* arguments);

// Of the functions of that name, the one with so many parameters. Negative if there is none.
int fakenpu_function_id(const char* name, size_t parameters, FakenpuSink problem);

// The latest mock of a function answers its calls. Removing one waits for other threads to leave it.
FakenpuMock* fakenpu_mock_add(uint32_t function, int string_abi, FakenpuAnswer answer, void* context);
void fakenpu_mock_remove(FakenpuMock* mock);

// What the call that the mock is answering would do without it. Outside such a call, it makes one.
uint64_t fakenpu_mock_default(FakenpuMock* mock, const uint64_t* arguments);

}  // extern "C"
#pragma GCC visibility pop
