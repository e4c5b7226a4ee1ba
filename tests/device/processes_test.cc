// Two processes on one machine.
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "tests/device/peer.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

using Key = std::array<char, 65>;

Key Export(void* memory, size_t size = kSize, uint64_t flags = ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION) {
  Key key{};
  OK(aclrtIpcMemGetExportKey(memory, size, key.data(), key.size(), flags));
  return key;
}

uint8_t* Import(const Key& key) {
  void* memory = nullptr;
  OK(aclrtIpcMemImportByKey(&memory, key.data(), 0));
  return static_cast<uint8_t*>(memory);
}

size_t FreeMemory() {
  size_t free = 0;
  size_t total = 0;
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  return free;
}

TEST(Capacity, IsSharedAndComesBackWhenAProcessIsKilled) {
  EXPECT_TRUE(Finds(RunProgram(R"({"machine": {"memory": "1GiB"}})",
                               [] {
                                 constexpr size_t kMost = 800 << 20;
                                 const Peer child([](Peer& parent) {
                                   OK(aclrtSetDevice(0));
                                   OnDevice(0, kMost);
                                   parent.Send();
                                   pause();
                                 });
                                 child.Receive();
                                 OK(aclrtSetDevice(0));
                                 void* memory = nullptr;
                                 EXPECT_EQ(aclrtMalloc(&memory, kMost, ACL_MEM_MALLOC_HUGE_FIRST),
                                           ACL_ERROR_RT_MEMORY_ALLOCATION);
                                 EXPECT_LT(FreeMemory(), 300U << 20);
                                 kill(child.pid, SIGKILL);
                                 child.Join();
                                 OK(aclrtFree(OnDevice(0, kMost)));
                                 EXPECT_EQ(FreeMemory(), 1U << 30);
                               }),
                    {}));
}

class IpcMemory : public testing::TestWithParam<std::tuple<size_t, const char*>> {};

TEST_P(IpcMemory, HoldsTheSameDataForAListedProcessAndOutlivesItsExporter) {
  const size_t size = std::get<0>(GetParam());
  EXPECT_TRUE(
      Finds(RunProgram(std::get<1>(GetParam()),
                       [size] {
                         const Peer exporter([size](Peer& parent) {
                           OK(aclrtSetDevice(1));
                           uint8_t* memory = OnDevice(5, size);
                           const Key key = Export(memory, size, 0);
                           parent.Send(key);
                           parent.Receive();
                           OK(aclrtIpcMemSetImportPid(key.data(), &parent.pid, 1));
                           parent.Send();
                           parent.Receive();
                           EXPECT_EQ(ByteAt(memory), 6);
                           raise(SIGKILL);
                         });
                         OK(aclrtSetDevice(0));
                         const Key key = exporter.Receive<Key>();
                         void* refused = nullptr;
                         EXPECT_EQ(aclrtIpcMemImportByKey(&refused, key.data(), 0), ACL_ERROR_RT_DRV_INTERNAL_ERROR);
                         exporter.Send();
                         exporter.Receive();
                         uint8_t* memory = Import(key);
                         EXPECT_EQ(Import(key), memory);
                         OK(aclrtMemset(memory, size, 6, 1));
                         exporter.Send();
                         EXPECT_EQ(exporter.Join(), SIGKILL);
                         EXPECT_EQ(ByteAt(memory + size - 1), 5);
                         for (int opened = 0; opened < 2; ++opened) OK(aclrtIpcMemClose(key.data()));
                         EXPECT_EQ(aclrtIpcMemImportByKey(&refused, key.data(), 0), ACL_ERROR_RT_DRV_INTERNAL_ERROR);
                       }),
            {}));
}

INSTANTIATE_TEST_SUITE_P(, IpcMemory,
                         testing::Combine(testing::Values(100, 3 << 20),
                                          testing::Values("", R"({"machine": {"host_access": true}})")));

TEST(IpcNames, AreRefusedAsTheDriverDoes) {
  EXPECT_TRUE(
      Finds(RunProgram("",
                       [] {
                         const Bench bench;
                         Key key{};
                         void* memory = nullptr;
                         EXPECT_EQ(aclrtIpcMemGetExportKey(nullptr, kSize, key.data(), key.size(), 0), 100000);
                         EXPECT_EQ(rtIpcSetMemoryName(bench.device, 0, key.data(), key.size()), 107000);
                         EXPECT_EQ(rtIpcSetMemoryName(bench.device, kSize, key.data(), 64), 107000);
                         EXPECT_EQ(aclrtIpcMemGetExportKey(bench.device, kSize, key.data(), key.size(), 2), 107000);
                         EXPECT_EQ(rtIpcSetMemoryName(bench.host, kSize, key.data(), key.size()), 507899);
                         EXPECT_EQ(rtIpcSetMemoryName(bench.device + 64, 64, key.data(), key.size()), 507899);
                         EXPECT_EQ(rtIpcOpenMemory(&memory, ""), 107000);
                         EXPECT_EQ(rtIpcOpenMemory(&memory, std::string(65, 'x').c_str()), 107000);
                         EXPECT_EQ(rtIpcOpenMemory(&memory, "unknown"), 507899);
                         key = Export(bench.device);
                         EXPECT_EQ(rtSetIpcMemPid(key.data(), nullptr, 1), 107000);
                         Key again{};
                         EXPECT_EQ(rtIpcSetMemoryName(Import(key), kSize, again.data(), again.size()), 507899);
                         for (int importer_then_exporter = 0; importer_then_exporter < 2; ++importer_then_exporter)
                           OK(aclrtIpcMemClose(key.data()));
                         EXPECT_EQ(rtIpcOpenMemory(&memory, key.data()), 507899);
                       }),
            {}));
}

enum class Order : uint8_t { kNone, kHostWait, kEvent, kNotify, kValue };

// The child fills memory that the parent exports, and the parent reads it.
void FillThenRead(Order order) {
  struct Names {
    Key memory;
    Key flag;
    Key notify;
    aclrtIpcEventHandle event;
  };
  const Peer writer([order](Peer& parent) {
    const Bench bench(1);
    const auto names = parent.Receive<Names>();
    aclrtEvent event = nullptr;
    aclrtNotify notify = nullptr;
    OK(aclrtIpcOpenEventHandle(names.event, &event));
    OK(aclrtNotifyImportByKey(&notify, names.notify.data(), 0));
    uint8_t* flag = Import(names.flag);
    OK(aclrtMemsetAsync(Import(names.memory), kSize, 9, kSize, bench.stream));
    if (order == Order::kHostWait) OK(aclrtSynchronizeStream(bench.stream));
    if (order == Order::kEvent) OK(aclrtRecordEvent(event, bench.stream));
    if (order == Order::kNotify) OK(aclrtRecordNotify(notify, bench.stream));
    if (order == Order::kValue) OK(aclrtValueWrite(flag, 1, 0, bench.stream));
    parent.Send();
    parent.Receive();
    // Otherwise the parent's wait has covered this stream's work.
    if (order == Order::kNone) OK(aclrtSynchronizeStream(bench.stream));
    OK(aclrtIpcMemClose(names.memory.data()) | aclrtIpcMemClose(names.flag.data()));
    OK(aclrtDestroyEvent(event) | aclrtDestroyNotify(notify));
    parent.Send();
  });
  const Bench bench;
  uint8_t* flag = OnDevice(0);
  aclrtNotify notify = NewNotify();
  aclrtEvent event = nullptr;
  Names names{Export(bench.device), Export(flag), {}, {}};
  OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
  OK(aclrtIpcGetEventHandle(event, &names.event));
  OK(aclrtNotifyGetExportKey(notify, names.notify.data(), names.notify.size(),
                             ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION));
  writer.Send(names);
  writer.Receive();
  if (order == Order::kEvent) OK(aclrtStreamWaitEvent(bench.stream, event));
  if (order == Order::kNotify) OK(aclrtWaitAndResetNotify(notify, bench.stream, 0));
  if (order == Order::kValue) OK(aclrtValueWait(flag, 1, ACL_STREAM_WAIT_VALUE_EQ, bench.stream));
  bench.Download(bench.stream);
  OK(aclrtSynchronizeStream(bench.stream));
  if (order != Order::kNone) IS(bench.host[kSize - 1], 9);
  writer.Send();
  writer.Receive();
  OK(writer.Join());
  OK(aclrtDestroyEvent(event) | aclrtDestroyNotify(notify) | aclrtFree(flag));
}

class AcrossProcesses : public testing::TestWithParam<std::tuple<Order, std::string>> {};

TEST_P(AcrossProcesses, OnlyUnorderedAccessesRace) {
  const Order order = std::get<0>(GetParam());
  const RunResult run = RunProgram(OnSchedule(std::get<1>(GetParam())), [order] { FillThenRead(order); });
  EXPECT_TRUE(Finds(run, order == Order::kNone ? Words{"race"} : Words{}));
  if (order == Order::kNone) {
    EXPECT_TRUE(Contains(run.err, " of process "));
  }
}

INSTANTIATE_TEST_SUITE_P(, AcrossProcesses,
                         testing::Combine(testing::Values(Order::kNone, Order::kHostWait, Order::kEvent, Order::kNotify,
                                                          Order::kValue),
                                          testing::Values("late", "eager", "random")));

TEST(PeerFailure, LeavesTheSurvivorATimeOut) {
  const std::string scenario =
      R"({"rules": [{"call": "aclrtRecordNotify", "process": {"child": 1}, "signal": "SIGKILL"}]})";
  EXPECT_TRUE(Finds(RunProgram(scenario,
                               [] {
                                 const Peer doomed([](Peer& parent) {
                                   const Bench bench(1);
                                   aclrtNotify notify = nullptr;
                                   OK(aclrtNotifyImportByKey(&notify, parent.Receive<Key>().data(), 0));
                                   OK(aclrtRecordNotify(notify, bench.stream));
                                 });
                                 const Bench bench;
                                 aclrtNotify notify = NewNotify();
                                 Key key{};
                                 OK(aclrtNotifyGetExportKey(notify, key.data(), key.size(),
                                                            ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION));
                                 OK(aclrtWaitAndResetNotify(notify, bench.stream, 0));
                                 doomed.Send(key);
                                 EXPECT_EQ(doomed.Join(), SIGKILL);
                                 EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(bench.stream, 20),
                                           ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
                                 OK(aclrtStreamAbort(bench.stream));
                                 OK(aclrtDestroyNotify(notify));
                               }),
                    {}));
}

TEST(PeerFailure, AtAnyMomentWedgesNobody) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 const auto churn = [](const Bench& bench) {
                                   uint8_t* memory = OnDevice(1);
                                   const Key key = Export(memory);
                                   OK(aclrtMemcpyAsync(Import(key), kSize, bench.host, kSize, kUp, bench.stream));
                                   OK(aclrtSynchronizeStream(bench.stream) | aclrtIpcMemClose(key.data()) |
                                      aclrtFree(memory));
                                 };
                                 for (int round = 0; round < 20; ++round) {
                                   const Peer victim([&](Peer& parent) {
                                     const Bench bench;
                                     for (parent.Send();;) churn(bench);
                                   });
                                   victim.Receive();
                                   usleep(round * 97);
                                   kill(victim.pid, SIGKILL);
                                   EXPECT_EQ(victim.Join(), SIGKILL);
                                 }
                                 churn(Bench());
                                 OK(aclrtSetDevice(0));
                                 EXPECT_EQ(FreeMemory(), size_t{64} << 30);
                               }),
                    {}));
}

}  // namespace
}  // namespace fakenpu::test
