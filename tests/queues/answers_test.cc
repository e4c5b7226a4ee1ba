// The runtime's and the driver's answers, in one process.
#include "tests/queues/helpers.h"

namespace fakenpu::test {
namespace {

// The calls of a table are made in order.
struct Answer {
  const char* situation;
  int actual;
  int expected;
};

void Check(std::initializer_list<Answer> answers) {
  for (const Answer& answer : answers) EXPECT_EQ(answer.actual, answer.expected) << answer.situation;
}

void ExpectClean(const std::function<void()>& program, const std::string& scenario = "") {
  EXPECT_TRUE(Finds(RunProgram(scenario, program), {}));
}

TEST(Answers, Mbufs) {
  ExpectClean([] {
    rtMemBuffCfg_t config{};
    void* mbuf = nullptr;
    void* area = nullptr;
    uint64_t length = 1;
    uint64_t area_size = 0;
    char user[97] = "user";
    Check({
        {"no configuration", rtMbufInit(nullptr), kInvalid},
        {"init", rtMbufInit(&config), 0},
        {"init again", rtMbufInit(&config), 0},
        {"no result", rtMbufAlloc(nullptr, 8), kInvalid},
        {"no size", rtMbufAlloc(&mbuf, 0), kInvalid},
        {"no size, through ACL", aclrtAllocBuf(&mbuf, 0), ACL_ERROR_INVALID_PARAM},
        {"huge", rtMbufAlloc(&mbuf, UINT64_MAX), ACL_ERROR_RT_MEMORY_ALLOCATION},
        {"no context", rtMbufAlloc(&mbuf, 1), 0},
        {"aligned", static_cast<int>(reinterpret_cast<uintptr_t>(DataOf(mbuf)) % 32), 0},
        {"length", rtMbufGetDataLen(mbuf, &length) + static_cast<int>(length), 0},
        {"length 0", rtMbufSetDataLen(mbuf, 0), kInvalid},
        {"too long", rtMbufSetDataLen(mbuf, 2), kInvalid},
        {"whole", aclrtSetBufDataLen(mbuf, 1), 0},
        {"private area", rtMbufGetPrivInfo(mbuf, &area, &area_size), 0},
        {"its size", static_cast<int>(area_size), 256},
        {"too much user data", aclrtSetBufUserData(mbuf, user, 97, 0), ACL_ERROR_INVALID_PARAM},
        {"a wrapping offset", aclrtGetBufUserData(mbuf, user, 2, SIZE_MAX), ACL_ERROR_INVALID_PARAM},
        {"user data", aclrtSetBufUserData(mbuf, user, 5, 91), 0},
        {"lies in the private area", std::strcmp(static_cast<char*>(area) + 91, "user"), 0},
        {"free null", rtMbufFree(nullptr), kInvalid},
        {"free", aclrtFreeBuf(mbuf), 0},
    });
  });
}

TEST(Answers, ChainsReferencesAndBareBuffers) {
  ExpectClean([] {
    StartHostQueues();
    const uint32_t queue = NewQueue();
    void* head = NewMbuf("head");
    void* tail = NewMbuf("tail");
    void* copy = nullptr;
    void* bare = nullptr;
    uint32_t count = 0;
    uint64_t size = 0;
    Check({
        {"append itself", rtMbufChainAppend(head, head), kDriver},
        {"append", aclrtAppendBufChain(head, tail), 0},
        {"free a follower", rtMbufFree(tail), kInvalid},
        {"copy", aclrtCopyBufRef(head, &copy), 0},
        {"same bytes", DataOf(copy) == DataOf(head), true},
        {"free the original", rtMbufFree(head), 0},
        {"enqueue the copy", rtMemQueueEnQueue(0, queue, copy), 0},
        {"dequeue", rtMemQueueDeQueue(0, queue, &head), 0},
        {"count", aclrtGetBufChainNum(head, &count), 0},
        {"two", static_cast<int>(count), 2},
        {"past the end", aclrtGetBufFromChain(head, 2, &tail), kDriver},
        {"second", aclrtGetBufFromChain(head, 1, &tail), 0},
        {"its data", std::strcmp(DataOf(tail), "tail"), 0},
        {"unbuild a chain", rtMbufUnBuild(head, &bare, &size), kInvalid},
        {"free the chain", rtMbufFree(head), 0},
        {"bare", rtBuffAlloc(32, &bare), 0},
        {"build too much", rtMbufBuild(bare, 33, &head), kInvalid},
        {"build", rtMbufBuild(bare, 16, &head), 0},
        {"on those bytes", DataOf(head) == bare, true},
        {"unbuild", rtMbufUnBuild(head, &copy, &size), 0},
        {"gives them back", copy == bare && size == 16, true},
        {"free them", rtBuffFree(bare), 0},
        {"destroy", rtMemQueueDestroy(0, queue), 0},
    });
  });
}

TEST(Answers, Groups) {
  ExpectClean(
      [] {
        rtMemGrpConfig_t config{};
        config.maxMemSize = 4;
        rtMemGrpConfig_t cached{};
        cached.cacheAllocFlag = 1;
        rtMemGrpQueryInput_t unknown{};
        unknown.cmd = 9;
        rtMemGrpQueryInput_t own{};
        own.cmd = RT_MEM_GRP_QUERY_GROUPS_OF_PROCESS;
        own.grpQueryByProc.pid = getpid();
        rtMemGrpOfProc_t group{};
        rtMemGrpQueryOutput_t output{};
        output.maxNum = 1;
        output.groupsOfProc = &group;
        void* mbuf = nullptr;
        Check({
            {"add with no group", rtMemGrpAddProc("g", getpid(), &kMember), kInvalid},
            {"never added", rtMemGrpAttach("g", 1), kDriver},
            {"no name", rtMemGrpCreate(nullptr, &config), kInvalid},
            {"no configuration", rtMemGrpCreate("g", nullptr), kInvalid},
            {"empty name", rtMemGrpCreate("", &config), kInvalid},
            {"long name", rtMemGrpCreate(std::string(32, 'g').c_str(), &config), kInvalid},
            {"slash", rtMemGrpCreate("a/b", &config), kInvalid},
            {"cache with no size", rtMemGrpCreate("g", &cached), kInvalid},
            {"create", rtMemGrpCreate("g", &config), 0},
            {"another", rtMemGrpCreate("h", &config), kRepeated},
            {"add", rtMemGrpAddProc("g", getpid(), &kMember), 0},
            {"add again", rtMemGrpAddProc("g", getpid(), &kMember), kRepeated},
            {"add one that is not attaching", rtMemGrpAddProc("g", getppid(), &kMember), kDriver},
            {"time-out 0", rtMemGrpAttach("g", 0), kInvalid},
            {"time-out -1", rtMemGrpAttach("g", -1), kInvalid},
            {"long time-out", rtMemGrpAttach("g", 10001), kInvalid},
            {"attach", rtMemGrpAttach("g", 10000), 0},
            {"attach again", rtMemGrpAttach("g", 10000), kInvalid},
            {"unknown query", rtMemGrpQuery(&unknown, &output), kInvalid},
            {"query", rtMemGrpQuery(&own, &output), 0},
            {"its answer", output.resultNum == 1 && std::strcmp(group.groupName, "g") == 0 && group.attr.alloc, true},
            {"past the limit", rtMbufAlloc(&mbuf, 4097), ACL_ERROR_RT_MEMORY_ALLOCATION},
            {"the limit is in KiB", rtMbufAlloc(&mbuf, 4096), 0},
            {"free", rtMbufFree(mbuf), 0},
        });
      },
      R"({"machine": {"time_scale": 0.01}})");
}

TEST(Answers, HostQueues) {
  ExpectClean([] {
    const rtMemQueueAttr_t shallow = Attributes(1);
    const rtMemQueueAttr_t deep = Attributes(8193);
    const rtMemQueueAttr_t three = Attributes(3);
    const rtMemQueueSetInputPara none{};
    void* mbuf = NewMbuf();
    void* out = nullptr;
    uint32_t queue = 0;
    uint32_t found = 0;
    size_t size = 0;
    Check({
        {"create before init", rtMemQueueCreate(0, &three, &queue), kDriver},
        {"enqueue before enabling", rtMemQueueEnQueue(0, 4096, mbuf), kUnsupported},
        {"dequeue before enabling", rtMemQueueDeQueue(0, 4096, &out), kUnsupported},
        {"look up before enabling", rtMemQueueGetQidByName(0, "input", &found), kUnsupported},
        {"init the host's CPU", rtMemQueueInit(65535), 0},
        {"which is device 0", rtMemQueueInit(0), kRepeated},
        {"no such device", rtMemQueueInit(8), ACL_ERROR_RT_INVALID_DEVICEID},
        {"enable", rtMemQueueSet(0, RT_MQ_QUEUE_ENABLE_LOCAL_QUEUE, &none), 0},
        {"init once enabled", rtMemQueueInit(0), 0},
        {"no attributes", rtMemQueueCreate(0, nullptr, &queue), kInvalid},
        {"shallow", rtMemQueueCreate(0, &shallow, &queue), kInvalid},
        {"deep", rtMemQueueCreate(0, &deep, &queue), kInvalid},
        {"create", rtMemQueueCreate(0, &three, &queue), 0},
        {"unknown name", rtMemQueueGetQidByName(0, "other", &found), kDriver},
        {"empty name", rtMemQueueGetQidByName(0, "", &found), kInvalid},
        {"long name", rtMemQueueGetQidByName(0, std::string(128, 'q').c_str(), &found), kInvalid},
        {"name", rtMemQueueGetQidByName(0, "input", &found), 0},
        {"its id", found == queue, true},
        {"peek", rtMemQueuePeek(0, queue, &size, 0), kUnsupported},
        {"enqueue null", rtMemQueueEnQueue(0, queue, nullptr), kInvalid},
        {"clear the last error", rtGetLastError(RT_THREAD_LEVEL), kInvalid},
        {"empty", rtMemQueueDeQueue(0, queue, &out), kEmpty},
        {"first", rtMemQueueEnQueue(0, queue, NewMbuf("1")), 0},
        {"second", rtMemQueueEnQueue(0, queue, NewMbuf("2")), 0},
        {"full at depth less one", rtMemQueueEnQueue(0, queue, mbuf), kFull},
        {"neither is an error", rtGetLastError(RT_THREAD_LEVEL), 0},
        {"a refused mbuf stays ours", rtMbufFree(mbuf), 0},
        {"in order", Take(queue) == "1", true},
        {"destroy with an entry", rtMemQueueDestroy(0, queue), 0},
        {"gone", rtMemQueueDeQueue(0, queue, &out), kDriver},
        {"wild id", rtMemQueueDeQueue(0, UINT32_MAX, &out), kInvalid},
    });
    rtMemQueueAttr_t overwriting = Attributes(4);
    overwriting.overWriteFlag = true;
    queue = NewQueue(overwriting);
    for (const char* text : {"1", "2", "3", "4"}) OK(rtMemQueueEnQueue(0, queue, NewMbuf(text)));
    EXPECT_EQ((Words{Take(queue), Take(queue), Take(queue)}), (Words{"3", "4", "207013"}));
    OK(rtMemQueueDestroy(0, queue));
  });
}

TEST(Answers, DeviceQueuesCopyFromEitherSide) {
  ExpectClean([] {
    const Bench bench;
    OK(rtMemQueueInit(0));
    const uint32_t queue = NewQueue(Attributes(2, RT_MQ_CLIENT_QUEUE_DEPLOY));
    char context[] = "context";
    char heard[sizeof(context)] = "";
    char bytes[4] = {};
    rtMemQueueBuffInfo pieces[] = {{bench.host, 1}, {bench.device, 2}};
    rtMemQueueBuff_t in{context, sizeof(context), pieces, 2};
    rtMemQueueBuffInfo room{bytes, 4};
    rtMemQueueBuffInfo little_room{bytes, 2};
    rtMemQueueBuff_t out{heard, sizeof(heard), &room, 1};
    rtMemQueueBuff_t little{nullptr, 0, &little_room, 1};
    size_t size = 0;
    Check({
        {"peek, empty", rtMemQueuePeek(0, queue, &size, 1), kEmpty},
        {"dequeue, empty", rtMemQueueDeQueueBuff(0, queue, &out, 1), kEmpty},
        {"enqueue", rtMemQueueEnQueueBuff(0, queue, &in, 0), 0},
        {"enqueue, full", rtMemQueueEnQueueBuff(0, queue, &in, 1), kFull},
        {"peek", rtMemQueuePeek(0, queue, &size, -1), 0},
        {"its size", static_cast<int>(size), 3},
        {"too little room", rtMemQueueDeQueueBuff(0, queue, &little, 0), kInvalid},
        {"dequeue", rtMemQueueDeQueueBuff(0, queue, &out, -1), 0},
        {"the data", std::strcmp(bytes, "\1\2\2"), 0},
        {"the context", std::strcmp(heard, context), 0},
        {"destroy", rtMemQueueDestroy(0, queue), 0},
    });
  });
}

TEST(Answers, Events) {
  ExpectClean([] {
    char text[4] = "";
    rtEschedEventSummary_t event{};
    event.msg = text;
    event.msgLen = sizeof(text);
    Check({
        {"group before attaching", rtEschedCreateGrp(0, 1, RT_GRP_TYPE_BIND_CP_CPU), kDriver},
        {"attach", rtEschedAttachDevice(0), 0},
        {"attach again", rtEschedAttachDevice(0), 0},
        {"group 32", rtEschedCreateGrp(0, 32, RT_GRP_TYPE_BIND_CP_CPU), kDriver},
        {"group", rtEschedCreateGrp(0, 1, RT_GRP_TYPE_BIND_CP_CPU), 0},
        {"no subscriber", Submit(getpid(), 0), kDriver},
        {"subscribe", rtEschedSubscribeEvent(0, 1, 0, 1ULL << RT_EVENT_TEST), 0},
        {"submit null", rtEschedSubmitEvent(0, nullptr), kInvalid},
        {"poll", rtEschedWaitEvent(0, 1, 0, 0, &event), kDriver},
        {"wait with null", rtEschedWaitEvent(0, 1, 0, 1, nullptr), kInvalid},
        {"time-out", rtEschedWaitEvent(0, 1, 0, 1, &event), ACL_ERROR_RT_REPORT_TIMEOUT},
        {"which is no error", rtGetLastError(RT_THREAD_LEVEL), kInvalid},
        {"submit", Submit(getpid(), 7, "hi"), 0},
        {"submit a longer one", Submit(getpid(), 8, "hello"), 0},
        {"wait", rtEschedWaitEvent(0, 1, 0, -1, &event), 0},
        {"the event", event.eventId == RT_EVENT_TEST && event.subeventId == 7 && event.grpId == 1, true},
        {"the message", event.msgLen == 2 && std::strcmp(text, "hi") == 0, true},
        {"small buffer", rtEschedWaitEvent(0, 1, 0, -1, &event), ACL_ERROR_RT_INTERNAL_ERROR},
        {"detach", rtEschedDettachDevice(0), 0},
        {"nobody there", Submit(getpid(), 0), kDriver},
    });
  });
}

TEST(Answers, QueueEvents) {
  ExpectClean([] {
    StartHostQueues();
    Subscribe(1 << RT_EVENT_QUEUE_ENQUEUE | 1 << RT_EVENT_QUEUE_FULL_TO_NOT_FULL);
    const uint32_t queue = NewQueue(Attributes(3));
    const auto next = [&] {
      rtEschedEventSummary_t event{};
      return rtEschedWaitEvent(0, 1, 0, 0, &event) == 0 && event.subeventId == queue ? event.eventId : -1;
    };
    Check({
        {"subscribe", rtQueueSubscribe(0, queue, 1, 2), 0},
        {"twice", rtQueueSubscribe(0, queue, 1, 2), kDriver},
        {"subscribe to room", rtQueueSubF2NFEvent(0, queue, 1), 0},
        {"nothing yet", next(), -1},
        {"first", rtMemQueueEnQueue(0, queue, NewMbuf("1")), 0},
        {"second", rtMemQueueEnQueue(0, queue, NewMbuf("2")), 0},
        {"one event for both", next(), RT_EVENT_QUEUE_ENQUEUE},
        {"take", Take(queue) == "1", true},
        {"room", next(), RT_EVENT_QUEUE_FULL_TO_NOT_FULL},
        {"an entry is left", next(), RT_EVENT_QUEUE_ENQUEUE},
        {"take it", Take(queue) == "2", true},
        {"nothing more", next(), -1},
        {"destroy", rtMemQueueDestroy(0, queue), 0},
    });
  });
}

TEST(Answers, DeviceProcess) {
  setenv("ASCEND_RT_VISIBLE_DEVICES", "3", 1);
  ExpectClean([] {
    rtBindHostpidInfo_t closed{getpid(), 0, 0, RT_DEVDRV_PROCESS_CP1};
    rtBindHostpidInfo_t open = closed;
    int32_t pid = 0;
    Check({
        {"null", rtQueryDevPid(nullptr, &pid), kInvalid},
        {"not open", rtQueryDevPid(&closed, &pid), kDriver},
        {"open", aclrtSetDevice(0), 0},
        {"query", rtQueryDevPid(&open, &pid), 0},
        {"the real device's id", static_cast<int>(open.chipId), 3},
        {"no host process has that pid", pid > 1 << 22, true},
        {"close", aclrtResetDevice(0), 0},
    });
  });
  unsetenv("ASCEND_RT_VISIBLE_DEVICES");
}

TEST(Mbufs, AreCopiedToAndFromUnderTheirNames) {
  const RunResult run = RunProgram("", [] {
    const Bench bench;
    void* mbuf = NewMbuf("abc");
    OK(aclrtMemcpy(bench.device, kSize, DataOf(mbuf) + 1, 1, kUp));
    IS(ByteAt(bench.device), 'b');
    OK(aclrtMemcpyAsync(DataOf(mbuf), 64, bench.device, 2, kDown, bench.stream));
    OK(aclrtSynchronizeStream(bench.stream));
    EXPECT_STREQ(DataOf(mbuf), "b\2c");
    OK(rtMbufFree(mbuf));
  });
  EXPECT_TRUE(Finds(run, {}));
  std::string trace;
  for (const Json& call : run.trace) trace += call.text;
  EXPECT_TRUE(Contains(trace, R"("mbuf#1+1")"));
  EXPECT_EQ(trace.find("mbuf#2"), std::string::npos);
}

TEST(Mbufs, MoreThanTheMachineHasSegments) {
  ExpectClean([] {
    std::vector<void*> mbufs(66000);
    for (void*& mbuf : mbufs) OK(rtMbufAlloc(&mbuf, 16));
    for (void* mbuf : mbufs) OK(rtMbufFree(mbuf));
  });
}

TEST(Mbufs, ARuleCorruptsWhatADequeueDelivers) {
  ExpectClean(
      [] {
        StartHostQueues();
        const uint32_t queue = NewQueue();
        for (int count = 0; count < 2; ++count) OK(rtMemQueueEnQueue(0, queue, NewMbuf("abc")));
        EXPECT_EQ((Words{Take(queue), Take(queue)}), (Words{"abc", "aBc"}));
        OK(rtMemQueueDestroy(0, queue));
      },
      R"({"rules": [{"call": "rtMemQueueDeQueue", "nth": 2, "corrupt": {"offset": 1, "xor": 32}}]})");
}

// Each makes its mistake only if asked to.
struct Mistake {
  const char* name;
  const char* kind;
  void (*program)(bool wrong, uint32_t queue);
};

constexpr Mistake kMistakes[] = {
    {"FreedTwice", "double-free",
     [](bool wrong, uint32_t /*queue*/) {
       void* mbuf = NewMbuf();
       OK(rtMbufFree(mbuf));
       if (wrong) IS(rtMbufFree(mbuf), kInvalid);
     }},
    {"FreedAfterEnqueue", "double-free",
     [](bool wrong, uint32_t queue) {
       void* mbuf = NewMbuf();
       OK(rtMemQueueEnQueue(0, queue, mbuf));
       if (wrong) IS(rtMbufFree(mbuf), kInvalid);
     }},
    {"BareFreedTwice", "double-free",
     [](bool wrong, uint32_t /*queue*/) {
       void* bare = nullptr;
       OK(rtBuffAlloc(8, &bare));
       OK(rtBuffFree(bare));
       if (wrong) IS(rtBuffFree(bare), kInvalid);
     }},
    {"DataFreedAsBare", "invalid-free",
     [](bool wrong, uint32_t /*queue*/) {
       void* mbuf = NewMbuf();
       if (wrong) IS(rtBuffFree(DataOf(mbuf)), kInvalid);
       OK(rtMbufFree(mbuf));
     }},
    {"EnqueuedTwice", "stale-handle",
     [](bool wrong, uint32_t queue) {
       void* mbuf = NewMbuf();
       OK(rtMemQueueEnQueue(0, queue, mbuf));
       IS(rtMemQueueEnQueue(0, queue, wrong ? mbuf : NewMbuf()), wrong ? kInvalid : 0);
     }},
    {"CopiedAfterFree", "use-after-free",
     [](bool wrong, uint32_t /*queue*/) {
       const Bench bench;
       void* mbuf = NewMbuf();
       void* copy = nullptr;
       const char* data = DataOf(mbuf);
       if (!wrong) OK(rtMbufCopyBufRef(mbuf, &copy));
       OK(rtMbufFree(mbuf));
       IS(aclrtMemcpy(bench.device, kSize, data, 64, kUp), wrong ? kInvalid : 0);
       if (!wrong) OK(rtMbufFree(copy));
     }},
    {"CopiedPastTheEnd", "out-of-bounds",
     [](bool wrong, uint32_t /*queue*/) {
       const Bench bench;
       void* mbuf = NewMbuf();
       IS(aclrtMemcpy(bench.device, kSize, DataOf(mbuf), wrong ? 65 : 64, kUp), wrong ? kInvalid : 0);
       OK(rtMbufFree(mbuf));
     }},
    {"NeitherFreedNorEnqueued", "leak",
     [](bool wrong, uint32_t queue) {
       void* mbuf = NewMbuf();
       if (!wrong) OK(rtMemQueueEnQueue(0, queue, mbuf));
     }},
    {"QueueKept", "leak",
     [](bool wrong, uint32_t /*queue*/) {
       const uint32_t queue = NewQueue();
       if (!wrong) OK(rtMemQueueDestroy(0, queue));
     }},
};

class Findings : public testing::TestWithParam<std::tuple<Mistake, bool>> {};

TEST_P(Findings, OnlyForTheMistake) {
  const Mistake mistake = std::get<0>(GetParam());
  const bool wrong = std::get<1>(GetParam());
  const RunResult run = RunProgram("", [&] {
    StartHostQueues();
    const uint32_t queue = NewQueue();
    mistake.program(wrong, queue);
    OK(rtMemQueueDestroy(0, queue));
  });
  EXPECT_TRUE(Finds(run, wrong ? Words{mistake.kind} : Words{}));
}

INSTANTIATE_TEST_SUITE_P(Mbufs, Findings, testing::Combine(testing::ValuesIn(kMistakes), testing::Bool()),
                         [](const auto& test) {
                           return std::string(std::get<0>(test.param).name) + (std::get<1>(test.param) ? "" : "Twin");
                         });

}  // namespace
}  // namespace fakenpu::test
