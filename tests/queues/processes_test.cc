// Buffers and events between processes, some of which are killed.
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "tests/queues/helpers.h"

namespace fakenpu::test {
namespace {

pid_t Fork(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  body();
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

// A child in this process's group.
pid_t ForkMember(const std::function<void()>& body) {
  const pid_t child = Fork([&] {
    OK(rtMemGrpAttach("group", 10000));
    StartHostQueues();
    body();
  });
  OK(rtMemGrpAddProc("group", child, &kMember));
  return child;
}

int Join(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

bool CanAllocate(size_t size) {
  void* mbuf = nullptr;
  return rtMbufAlloc(&mbuf, size) == 0 && rtMbufFree(mbuf) == 0;
}

TEST(Processes, PassMbufsInOrderWokenByEvents) {
  const RunResult run = RunProgram("", [] {
    constexpr int kCount = 200;
    FoundGroup();
    StartHostQueues();
    Subscribe(1 << RT_EVENT_QUEUE_FULL_TO_NOT_FULL | 1 << RT_EVENT_TEST);
    const uint32_t queue = NewQueue(Attributes(4));
    OK(rtQueueSubF2NFEvent(0, queue, 1));
    rtEschedEventSummary_t event{};
    const pid_t consumer = ForkMember([&] {
      uint32_t found = 0;
      OK(rtMemQueueGetQidByName(0, "input", &found));
      OK(rtMemQueueAttach(0, found, 1000));
      Subscribe(1 << RT_EVENT_QUEUE_ENQUEUE);
      OK(rtQueueSubscribe(0, found, 1, 2));
      for (int index = 0; index < kCount; ++index) {
        OK(rtEschedWaitEvent(0, 1, 0, -1, &event));
        EXPECT_EQ(Take(event.subeventId), std::to_string(index));
      }
      OK(rtMemQueueDestroy(0, found));  // So its maker has not leaked it.
      OK(Submit(getppid(), 42));
    });
    for (int index = 0; index < kCount; ++index) {
      void* mbuf = NewMbuf(std::to_string(index));
      while (rtMemQueueEnQueue(0, queue, mbuf) == kFull) OK(rtEschedWaitEvent(0, 1, 0, -1, &event));
    }
    while (event.eventId != RT_EVENT_TEST) OK(rtEschedWaitEvent(0, 1, 0, -1, &event));
    IS(event.subeventId, 42);
    IS(Join(consumer), 0);
    IS(Submit(consumer, 0), kDriver);
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Processes, AStrangerReachesNothing) {
  const RunResult run = RunProgram("", [] {
    FoundGroup();
    StartHostQueues();
    const uint32_t queue = NewQueue();
    void* mbuf = NewMbuf("mine");
    IS(Join(Fork([&] {
         StartHostQueues();
         IS(rtMemQueueAttach(0, queue, 1), kDriver);
         EXPECT_EQ(Take(queue), "507899");
         IS(rtMbufFree(mbuf), kInvalid);
       })),
       0);
    OK(rtMemQueueEnQueue(0, queue, mbuf));
    EXPECT_EQ(Take(queue), "mine");
    OK(rtMemQueueDestroy(0, queue));
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Processes, ADeadPeersEntriesStayAndWhatItHeldIsFreed) {
  const RunResult run = RunProgram("", [] {
    FoundGroup(1024);
    StartHostQueues();
    IS(Join(ForkMember([] {
         OK(rtMemQueueEnQueue(0, NewQueue(), NewMbuf("last words")));
         NewMbuf("held", 1000 << 10);
         raise(SIGKILL);
       })),
       SIGKILL);
    EXPECT_TRUE(Eventually([] { return CanAllocate(1000 << 10); }));
    uint32_t queue = 0;
    OK(rtMemQueueGetQidByName(0, "input", &queue));
    EXPECT_EQ((Words{Take(queue), Take(queue)}), (Words{"last words", "207013"}));
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Processes, AWaitOnADeadPeersDeviceQueueEnds) {
  const RunResult run = RunProgram("", [] {
    const pid_t peer = Fork([] {
      OK(rtMemQueueInit(0));
      rtMemQueueShareAttr_t reader{0, 1, 0, 0};
      Subscribe(1 << RT_EVENT_TEST);
      OK(rtMemQueueGrant(0, NewQueue(Attributes(4, RT_MQ_CLIENT_QUEUE_DEPLOY)), getppid(), &reader));
      rtEschedEventSummary_t event{};
      OK(rtEschedWaitEvent(0, 1, 0, -1, &event));
      raise(SIGKILL);
    });
    OK(rtMemQueueAttach(0, 0, -1));
    OK(Submit(peer, 0));
    size_t size = 0;
    IS(rtMemQueuePeek(0, 0, &size, -1), kDriver);
    IS(Join(peer), SIGKILL);
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Processes, AKillAtAnyMomentLosesNoMemoryAndSpoilsNoEntry) {
  const RunResult run = RunProgram("", [] {
    FoundGroup(64);
    StartHostQueues();
    const uint32_t queue = NewQueue(Attributes(16));
    std::minstd_rand random(1);
    for (int round = 0; round < 25; ++round) {
      const pid_t peer = ForkMember([&] {
        for (int step = 0;; ++step) {
          void* mbuf = NewMbuf("whole", 64 << step % 4);
          void* copy = nullptr;
          rtMbufChainAppend(mbuf, NewMbuf());
          rtMbufCopyBufRef(mbuf, &copy);
          rtMbufFree(mbuf);
          while (rtMemQueueEnQueue(0, queue, copy) == kFull) Take(queue);
        }
      });
      rtMemQueueInfo_t info{};
      while (rtMemQueueQueryInfo(0, queue, &info) == 0 && info.size == 0) usleep(200);
      usleep(random() % 1000);
      kill(peer, SIGKILL);
      IS(Join(peer), SIGKILL);
      for (std::string text; (text = Take(queue)) != "207013";) ASSERT_EQ(text, "whole");
    }
    EXPECT_TRUE(Eventually([] { return CanAllocate(64 << 10); }));
    OK(rtMemQueueDestroy(0, queue));
  });
  EXPECT_TRUE(Finds(run, {}));
}

}  // namespace
}  // namespace fakenpu::test
