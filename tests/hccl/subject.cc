// Ordinary HCCL and P2P programs. The argument names one.
#include <array>
#include <map>
#include <utility>

#include "p2p.h"
#include "tests/hccl/ranks.h"

namespace fakenpu::test {
namespace {

using Numbers = std::vector<int>;
using Counts = std::vector<uint64_t>;
constexpr HcclDataType kInt = HCCL_DATA_TYPE_INT32;
constexpr int kLong = 700'001;  // More than is ever on its way at once, and odd.

Numbers Make(int count, const std::function<int(int)>& value) {
  Numbers numbers(count);
  for (int index = 0; index < count; ++index) numbers[index] = value(index);
  return numbers;
}

int Value(int rank, int index) { return rank * 1'000'003 + index; }
Numbers Values(int rank, int count) {
  return Make(count, [&](int index) { return Value(rank, index); });
}

void EveryCollective(Rank& own, int count) {
  const int size = own.size;
  const int root = size - 1;
  const auto sum = [&](int index) { return Value(size * (size - 1) / 2, size * index); };
  const Buffer<int> in(Values(own.id, count * size));
  // `call` must write just the first `written` numbers of its buffer.
  const auto expect = [&](int written, const std::function<int(int)>& value, const std::function<int(int*)>& call) {
    const Buffer<int> out(Numbers(count * size + 1, -1));
    OK(call(out.get()));
    OK(own.Wait());
    CHECK(out.Read() == Make(count * size + 1, [&](int index) { return index < written ? value(index) : -1; }));
  };
  const auto gathered = [&](int index) { return Value(index / count, index % count); };
  const auto exchanged = [&](int index) { return Value(index / count, own.id * count + index % count); };
  const auto scattered = [&](int index) { return sum(own.id * count + index); };
  const Counts counts(static_cast<size_t>(size) * size, count);
  Counts starts;
  for (int rank = 0; rank < size; ++rank) starts.push_back(static_cast<uint64_t>(rank) * count);
  HcclComm team = own.comm;
  aclrtStream queue = own.stream;
  constexpr HcclReduceOp kSum = HCCL_REDUCE_SUM;

  expect(count, sum, [&](int* out) { return HcclAllReduce(in.get(), out, count, kInt, kSum, team, queue); });
  expect(own.id == root ? count : 0, sum,
         [&](int* out) { return HcclReduce(in.get(), out, count, kInt, kSum, root, team, queue); });
  expect(count, scattered, [&](int* out) { return HcclReduceScatter(in.get(), out, count, kInt, kSum, team, queue); });
  expect(count, scattered, [&](int* out) {
    return HcclReduceScatterV(in.get(), counts.data(), starts.data(), out, count, kInt, kSum, team, queue);
  });
  expect(count * size, gathered, [&](int* out) { return HcclAllGather(in.get(), out, count, kInt, team, queue); });
  expect(count * size, gathered, [&](int* out) {
    return HcclAllGatherV(in.get(), count, out, counts.data(), starts.data(), kInt, team, queue);
  });
  expect(count * size, exchanged,
         [&](int* out) { return HcclAlltoAll(in.get(), count, kInt, out, count, kInt, team, queue); });
  expect(count * size, exchanged,
         [&](int* out) { return HcclAlltoAllVC(in.get(), counts.data(), kInt, out, kInt, team, queue); });
  expect(
      count, [&](int index) { return Value(root, own.id * count + index); },
      [&](int* out) { return HcclScatter(own.id == root ? in.get() : nullptr, out, count, kInt, root, team, queue); });
  expect(
      own.id == root ? 0 : count, [&](int index) { return Value(root, index); },
      [&](int* out) { return HcclBroadcast(own.id == root ? in.get() : out, count, kInt, root, team, queue); });
  const uint32_t left = (own.id + size - 1) % size;
  expect(
      count, [&](int index) { return Value(static_cast<int>(left), index); },
      [&](int* out) {
        std::array<HcclSendRecvItem, 2> items{
            {{HCCL_SEND, in.get(), counts[0], kInt, (left + 2) % size}, {HCCL_RECV, out, counts[0], kInt, left}}};
        return HcclBatchSendRecv(items.data(), items.size(), team, queue);
      });
  OK(HcclBarrier(team, queue));
  OK(HcclAllReduce(in.get(), in.get(), counts[0] * size, kInt, kSum, team, queue));
  OK(own.Wait());
  CHECK(in.Read() == Make(count * size, sum));
}

// Each rank gets as many numbers from each other as its own id, with gaps between them.
void Uneven(Rank& own) {
  const Buffer<int> in(Values(own.id, 3));
  const Buffer<int> out(Numbers(9, -1));
  const Counts sent{0, 1, 2};
  const Counts from{0, 0, 1};
  const Counts received(3, own.id);
  const Counts to{0, 3, 6};
  OK(HcclAlltoAllV(in.get(), sent.data(), from.data(), kInt, out.get(), received.data(), to.data(), kInt, own.comm,
                   own.stream));
  OK(own.Wait());
  CHECK(out.Read() == Make(9, [&](int at) { return at % 3 < own.id ? Value(at / 3, own.id - 1 + at % 3) : -1; }));
}

// `results` are in the order of HcclReduceOp.
template <typename T>
void Reduces(Rank& own, HcclDataType type, std::array<T, 2> operands, std::array<T, 4> results, bool product = true) {
  for (const HcclReduceOp op : {HCCL_REDUCE_SUM, HCCL_REDUCE_PROD, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN}) {
    const Buffer<T> buffer(std::vector<T>(5, operands[own.id]));
    const HcclResult result = HcclAllReduce(buffer.get(), buffer.get(), 5, type, op, own.comm, own.stream);
    CHECK(result == (op != HCCL_REDUCE_PROD || product ? HCCL_SUCCESS : HCCL_E_NOT_SUPPORT));
    OK(own.Wait());
    CHECK(result != HCCL_SUCCESS || buffer.Read() == std::vector<T>(5, results[op]));
  }
}

void Arithmetic(Rank& own) {
  constexpr int64_t kBig = (int64_t{1} << 60) + 1;
  Reduces<int8_t>(own, HCCL_DATA_TYPE_INT8, {100, -3}, {97, -44, 100, -3});
  Reduces<int16_t>(own, HCCL_DATA_TYPE_INT16, {32767, 1}, {-32768, 0, 32767, 1}, false);
  Reduces<int32_t>(own, kInt, {-7, 3}, {-4, -21, 3, -7});
  Reduces<int64_t>(own, HCCL_DATA_TYPE_INT64, {kBig, -2}, {kBig - 2, -2 * kBig, kBig, -2});
  Reduces<uint64_t>(own, HCCL_DATA_TYPE_UINT64, {UINT64_MAX, 2}, {1, UINT64_MAX - 1, UINT64_MAX, 2});
  Reduces<float>(own, HCCL_DATA_TYPE_FP32, {1.5, -2}, {-0.5, -3, 1.5, -2});
  Reduces<double>(own, HCCL_DATA_TYPE_FP64, {1e300, -2}, {1e300, -2e300, 1e300, -2});
  // 1.5 and -2; then 2048 and 3, whose sum is a tie that goes to 2052.
  Reduces<uint16_t>(own, HCCL_DATA_TYPE_FP16, {0x3e00, 0xc000}, {0xb800, 0xc200, 0x3e00, 0xc000});
  Reduces<uint16_t>(own, HCCL_DATA_TYPE_FP16, {0x6800, 0x4200}, {0x6802, 0x6e00, 0x6800, 0x4200});
  Reduces<uint16_t>(own, HCCL_DATA_TYPE_BFP16, {0x3fc0, 0xc000}, {0xbf00, 0, 0x3fc0, 0xc000}, false);
}

// Rank 1 sends to rank 0.
int Pass(const Rank& own, const Buffer<int>& buffer, int count) {
  return own.id == 1 ? HcclSend(buffer.get(), count, kInt, 0, own.comm, own.stream)
                     : HcclRecv(buffer.get(), count, kInt, 1, own.comm, own.stream);
}

void Transfer(Rank& own) {
  const Buffer<int> buffer(Values(own.id, kLong));
  const std::string name = "rank " + std::to_string(own.id);
  Say(name + " queued", Pass(own, buffer, kLong));
  Say(name + " last error", aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
  if (own.id == 0 && std::getenv("IMPATIENT") != nullptr)
    Say("at first", aclrtSynchronizeStreamWithTimeout(own.stream, 200));
  Say(name + " waited", own.Wait());
  const Numbers got = buffer.Read();
  int wrong = 0;
  for (int index = 0; index < kLong; ++index) wrong += got[index] != Value(1, index) ? 1 : 0;
  HcclResult error = HCCL_E_RESERVED;
  OK(HcclGetCommAsyncError(own.comm, &error));
  // In one write, so that the other rank's lines cannot come between the two.
  Say(name + " wrong " + std::to_string(wrong) + "\n" + name + " async", error);
}

// One thread, with two ranks.
void WithBoth(const std::function<void(Rank&, Rank&)>& body) {
  Rank first(0, 2);
  Rank second(1, 2);
  std::array<int32_t, 2> devices{0, 1};
  std::array<HcclComm, 2> comms{};
  OK(HcclCommInitAll(2, devices.data(), comms.data()));
  first.comm = comms[0];
  second.comm = comms[1];
  body(first, second);
}

// The sender never waits. Its source is overwritten and freed after the receive, which orders that.
void Ordered(Rank& receiver, Rank& sender) {
  const Buffer<int> from(Numbers(kLong, 0));
  const Buffer<int> to(Numbers(kLong, 0));
  OK(Pass(receiver, to, kLong));
  OK(aclrtMemsetAsync(from.get(), 4, 1, 4, sender.stream));
  OK(Pass(sender, from, kLong));
  OK(aclrtSetDevice(0));
  OK(aclrtMemsetAsync(from.get(), 4, 2, 4, receiver.stream));
  OK(receiver.Wait());
  CHECK(to.Read()[0] == 0x01010101);
}

void Racing(Rank& receiver, Rank& sender) {
  const Buffer<int> from(Numbers(4));
  const Buffer<int> to(Numbers(4));
  OK(Pass(receiver, to, 4));
  OK(Pass(sender, from, 4));
  OK(aclrtMemsetAsync(to.get(), 4, 1, 4, nullptr));
  OK(receiver.Wait());
  OK(aclrtSynchronizeDevice());
}

void FreedEarly(Rank& receiver, Rank& sender, bool before_the_send) {
  const Buffer<int> from(Numbers(4));
  if (!before_the_send) OK(Pass(sender, from, 4));
  OK(Pass(receiver, Buffer<int>(Numbers(4)), 4));
  if (before_the_send) OK(Pass(sender, from, 4));
  OK(receiver.Wait());
}

void Refusals(Rank& own, Rank& other) {
  const Buffer<int> buffer(Numbers(4));
  int* data = buffer.get();
  uint32_t number = 0;
  CHECK(HcclGetRankId(other.comm, &number) == 0 && number == 1);
  CHECK(HcclGetRankSize(other.comm, &number) == 0 && number == 2);
  CHECK(HcclGetRankId(nullptr, &number) == HCCL_E_PTR);
  CHECK(HcclSend(nullptr, 0, kInt, 9, nullptr, nullptr) == HCCL_SUCCESS);
  CHECK(HcclSend(nullptr, 1, kInt, 1, own.comm, own.stream) == HCCL_E_PTR);
  CHECK(HcclSend(data, 1, kInt, 1, own.comm, nullptr) == HCCL_E_PTR);
  CHECK(HcclSend(data, 1, kInt, 0, own.comm, own.stream) == HCCL_E_NOT_SUPPORT);
  CHECK(HcclSend(data, 1, kInt, 2, own.comm, own.stream) == HCCL_E_PARA);
  CHECK(HcclSend(data, UINT64_MAX, kInt, 1, own.comm, own.stream) == HCCL_E_PARA);
  CHECK(HcclSend(data, 1, HCCL_DATA_TYPE_RESERVED, 1, own.comm, own.stream) == HCCL_E_NOT_SUPPORT);
  CHECK(HcclSend(data, 1, kInt, 1, own.comm, other.stream) == HCCL_E_RUNTIME);
  CHECK(HcclBroadcast(data, 1, kInt, 2, own.comm, own.stream) == HCCL_E_PARA);
  CHECK(HcclAllReduce(data, data, 1, HCCL_DATA_TYPE_UINT8, HCCL_REDUCE_SUM, own.comm, own.stream) ==
        HCCL_E_NOT_SUPPORT);
  CHECK(HcclAlltoAll(data, 1, kInt, data, 1, kInt, own.comm, own.stream) == HCCL_E_PARA);
  CHECK(P2PCommDestroy(own.comm) == HCCL_E_NOT_FOUND);
  const HcclRootInfo blank{};
  HcclComm comm = nullptr;
  CHECK(HcclCommInitRootInfo(2, &blank, 0, &comm) == HCCL_E_PARA);
  OK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
}

void Misuse(Rank& own, Rank& /*other*/) {
  const Buffer<int> buffer(Numbers(4));
  CHECK(HcclSend(buffer.get(), 1 << 20, kInt, 1, own.comm, own.stream) == HCCL_E_RUNTIME);
  CHECK(HcclBarrier(own.stream, own.stream) == HCCL_E_PARA);
  CHECK(HcclCommSuspend(own.comm) == HCCL_E_NOT_SUPPORT);
}

// Rank 1 is alive, but does not come until rank 0 has given up after the time that it configured.
void Late() {
  const Signal over;
  Meet(2, HcclGetRootInfo, [&](Rank& own, HcclRootInfo& info) {
    HcclCommConfig config;
    HcclCommConfigInit(&config);
    config.hcclExecTimeOut = 1;
    std::snprintf(config.hcclCommName, sizeof config.hcclCommName, "pair");
    OK(HcclCommInitRootInfoConfig(2, &info, own.id, &config, &own.comm));
    if (own.id == 1) return over.Await();
    std::array<char, COMM_NAME_MAX_LENGTH> name{};
    OK(HcclGetCommName(own.comm, name.data()));
    OK(HcclBarrier(own.comm, own.stream));
    Say(name.data(), own.Wait());
    over.Give();
  });
}

// As transfer_engine reads. The owner sends, never waits, and frees when it is told. The reader waits for an event, and
// on any failure frees its buffer before it takes the link down.
void Read(bool owner_sends) {
  const Signal done;
  Meet(2, P2PGetRootInfo, [&](Rank& own, HcclRootInfo& info) {
    P2PComm link = nullptr;
    aclrtEvent event = nullptr;
    OK(aclrtCreateEvent(&event));
    OK(P2PCommInitRootInfo(&info, own.id == 1 ? P2P_SENDER : P2P_RECEIVER, P2P_LINK_ROCE, &link));
    {
      const Buffer<int> buffer(Values(own.id, kLong));
      if (own.id == 1) {
        CHECK(P2PRecv(buffer.get(), 1, kInt, link, own.stream) == HCCL_E_INTERNAL);
        if (owner_sends) OK(P2PSend(buffer.get(), 1, kInt, link, own.stream));
        if (owner_sends) OK(P2PSend(buffer.get() + 1, kLong - 1, kInt, link, own.stream));
        done.Await();
      } else {
        std::array<void*, 2> parts{buffer.get(), buffer.get() + 1};
        Counts counts{1, kLong - 1};
        OK(P2PRecvBatch(parts.data(), counts.data(), kInt, 2, link, own.stream));
        OK(aclrtRecordEvent(event, own.stream));
        const aclError result =
            aclrtSynchronizeEventWithTimeout(event, std::getenv("IMPATIENT") != nullptr ? 200 : 60'000);
        Say("read", result);
        CHECK(result != 0 || buffer.Read() == Values(1, kLong));
      }
    }
    OK(P2PCommDestroy(link));
    OK(aclrtDestroyEvent(event));
    if (own.id == 0) done.Give();
  });
}

// Each rank makes the call, and says how its wait ended.
void Each(int size, const std::function<int(Rank&, int*)>& call) {
  Team(size, [&](Rank& own) {
    const Buffer<int> buffer(Numbers(16));
    OK(call(own, buffer.get()));
    Say("rank " + std::to_string(own.id), own.Wait());
  });
}

int AllReduce(Rank& own, int* data, int count) {
  return HcclAllReduce(data, data, count, kInt, HCCL_REDUCE_SUM, own.comm, own.stream);
}

void Join(const std::function<HcclResult(Rank&, HcclRootInfo&)>& call) {
  Meet(2, HcclGetRootInfo,
       [&](Rank& own, HcclRootInfo& info) { Say("rank " + std::to_string(own.id), call(own, info)); });
}

const std::map<std::string, void (*)()> kCases{
    {"one-rank", [] { Team(1, [](Rank& own) { EveryCollective(own, 3); }); }},
    {"eight-ranks", [] { Team(8, [](Rank& own) { EveryCollective(own, 3); }); }},
    {"long", [] { Team(2, [](Rank& own) { EveryCollective(own, kLong); }); }},
    {"uneven", [] { Team(3, Uneven); }},
    {"arithmetic", [] { Team(2, Arithmetic); }},
    {"transfer", [] { Team(2, Transfer); }},
    {"ordered", [] { WithBoth(Ordered); }},
    {"racing", [] { WithBoth(Racing); }},
    {"freed-first", [] { WithBoth([](Rank& one, Rank& other) { FreedEarly(one, other, true); }); }},
    {"freed-last", [] { WithBoth([](Rank& one, Rank& other) { FreedEarly(one, other, false); }); }},
    {"refusals", [] { WithBoth(Refusals); }},
    {"misuse", [] { WithBoth(Misuse); }},
    {"forgotten",
     [] {
       WithBoth([](Rank& own, Rank& /*other*/) {
         OK(HcclBarrier(own.comm, own.stream));
         Say("waited", own.Wait());
       });
     }},
    {"cancelled",
     [] {
       WithBoth([](Rank& own, Rank& /*other*/) {
         OK(Pass(own, Buffer<int>(Numbers(4)), 4));
         OK(HcclCommDestroy(std::exchange(own.comm, nullptr)));
         Say("waited", own.Wait());
       });
     }},
    {"late", Late},
    {"read", [] { Read(true); }},
    {"refused-read", [] { Read(false); }},
    {"all-reduce", [] { Each(3, [](Rank& own, int* data) { return AllReduce(own, data, 4); }); }},
    {"other-count", [] { Each(3, [](Rank& own, int* data) { return AllReduce(own, data, own.id == 2 ? 8 : 4); }); }},
    {"other-call",
     [] {
       Each(2, [](Rank& own, int* data) -> int {
         return own.id == 1 ? HcclBarrier(own.comm, own.stream) : AllReduce(own, data, 4);
       });
     }},
    {"other-root",
     [] { Each(2, [](Rank& own, int* data) { return HcclBroadcast(data, 4, kInt, own.id, own.comm, own.stream); }); }},
    {"other-size",
     [] {
       Join([](Rank& own, HcclRootInfo& info) { return HcclCommInitRootInfo(2 + own.id, &info, own.id, &own.comm); });
     }},
    {"same-rank",
     [] { Join([](Rank& own, HcclRootInfo& info) { return HcclCommInitRootInfo(2, &info, 0, &own.comm); }); }},
    {"too-few",
     [] { Join([](Rank& own, HcclRootInfo& info) { return HcclCommInitRootInfo(3, &info, own.id, &own.comm); }); }},
};

}  // namespace
}  // namespace fakenpu::test

int main(int /*argc*/, char** argv) { fakenpu::test::kCases.at(argv[1])(); }
