// TDT's queues, routes and channels.
#include <thread>

#include "acl/acl_tdt.h"
#include "acl/acl_tdt_queue.h"
#include "tests/queues/helpers.h"

namespace fakenpu::test {
namespace {

uint32_t NewTdtQueue(uint32_t depth) {
  acltdtQueueAttr* attributes = acltdtCreateQueueAttr();
  OK(acltdtSetQueueAttr(attributes, ACL_TDT_QUEUE_DEPTH_UINT32, sizeof(depth), &depth));
  uint32_t queue = 0;
  OK(acltdtCreateQueue(attributes, &queue));
  OK(acltdtDestroyQueueAttr(attributes));
  return queue;
}

int Put(uint32_t queue, int value) { return acltdtEnqueueData(queue, &value, sizeof(value), nullptr, 0, 0, 0); }

// The value, or the status.
int Get(uint32_t queue, int timeout = 0) {
  int value = 0;
  size_t size = 0;
  const int status = acltdtDequeueData(queue, &value, sizeof(value), &size, nullptr, 0, timeout);
  return status != 0 ? status : value;
}

int Change(aclError (*change)(acltdtQueueRouteList*), uint32_t from, uint32_t to) {
  acltdtQueueRouteList* list = acltdtCreateQueueRouteList();
  acltdtQueueRoute* route = acltdtCreateQueueRoute(from, to);
  OK(acltdtAddQueueRoute(list, route));
  const int status = change(list);
  OK(acltdtDestroyQueueRoute(route));
  OK(acltdtDestroyQueueRouteList(list));
  return status;
}

TEST(Tdt, RoutesMoveEntriesAsFarAsThereIsRoom) {
  const RunResult run = RunProgram("", [] {
    uint32_t none = 0;
    IS(acltdtCreateQueue(nullptr, &none), ACL_ERROR_RT_CONTEXT_NULL);
    const Bench bench;
    const uint32_t source = NewTdtQueue(2);
    const uint32_t narrow = NewTdtQueue(2);
    const uint32_t wide = NewTdtQueue(8);
    IS(acltdtEnqueue(source, &none, 0), ACL_ERROR_FEATURE_UNSUPPORTED);
    for (const uint32_t target : {narrow, wide}) OK(Change(acltdtBindQueueRoutes, source, target));
    IS(Change(acltdtBindQueueRoutes, wide, source), ACL_ERROR_FAILURE);
    IS(Change(acltdtBindQueueRoutes, wide, 99), ACL_ERROR_FAILURE);
    IS(acltdtDestroyQueue(wide), ACL_ERROR_FAILURE);
    EXPECT_EQ((std::vector{Put(source, 1), Put(source, 2), Put(source, 3)}), (std::vector{0, 0, kFull}));
    EXPECT_EQ((std::vector{Get(wide), Get(wide), Get(narrow), Get(wide), Get(narrow), Get(source)}),
              (std::vector{1, kEmpty, 1, 2, 2, kEmpty}));

    acltdtQueueRouteQueryInfo* query = acltdtCreateQueueRouteQueryInfo();
    acltdtQueueRouteList* found = acltdtCreateQueueRouteList();
    const auto mode = ACL_TDT_QUEUE_ROUTE_QUERY_DST;
    OK(acltdtSetQueueRouteQueryInfo(query, ACL_TDT_QUEUE_ROUTE_QUERY_MODE_ENUM, sizeof(mode), &mode));
    IS(acltdtQueryQueueRoutes(query, found), ACL_ERROR_INVALID_PARAM);
    OK(acltdtSetQueueRouteQueryInfo(query, ACL_TDT_QUEUE_ROUTE_QUERY_DST_ID_UINT32, sizeof(wide), &wide));
    OK(acltdtQueryQueueRoutes(query, found));
    IS(acltdtGetQueueRouteNum(found), 1);
    OK(acltdtUnbindQueueRoutes(found));
    OK(Change(acltdtUnbindQueueRoutes, source, narrow));
    OK(acltdtDestroyQueueRouteList(found));
    OK(acltdtDestroyQueueRouteQueryInfo(query));

    std::thread waiter([&] {
      OK(aclrtSetDevice(0));
      IS(Get(source, -1), 4);
      OK(aclrtResetDevice(0));
    });
    OK(Put(source, 4));
    waiter.join();
    for (const uint32_t queue : {source, narrow, wide}) OK(acltdtDestroyQueue(queue));
  });
  EXPECT_TRUE(Finds(run, {}));
}

// Sends a tensor and an end mark, and lets `inspect` see what is received.
void SendAndReceive(const std::function<void(acltdtDataset*, const char*)>& inspect) {
  EXPECT_EQ(acltdtCreateChannelWithCapacity(0, "shallow", 1), nullptr);
  acltdtChannelHandle* channel = acltdtCreateChannelWithCapacity(0, "channel", 2);
  char text[] = "abcde";
  const int64_t shape[] = {2, 3};
  acltdtDataItem* items[] = {acltdtCreateDataItem(ACL_TENSOR_DATA_TENSOR, shape, 2, ACL_INT8, text, sizeof(text)),
                             acltdtCreateDataItem(ACL_TENSOR_DATA_END_OF_SEQUENCE, nullptr, 0, ACL_INT8, nullptr, 0)};
  acltdtDataset* sent = acltdtCreateDataset();
  acltdtDataset* received = acltdtCreateDataset();
  for (acltdtDataItem* item : items) OK(acltdtAddDataItem(sent, item));
  OK(acltdtSendTensor(channel, sent, 0));
  IS(acltdtSendTensor(channel, sent, 1), kFull);
  text[0] = '!';
  OK(acltdtReceiveTensor(channel, received, -1));
  IS(acltdtGetDatasetSize(received), 2);
  IS(acltdtAddDataItem(received, items[0]), ACL_ERROR_FEATURE_UNSUPPORTED);
  int64_t dimensions[2] = {};
  OK(acltdtGetDimsFromItem(acltdtGetDataItem(received, 0), dimensions, 2));
  EXPECT_THAT(dimensions, testing::ElementsAreArray(shape));
  IS(acltdtGetTensorTypeFromItem(acltdtGetDataItem(received, 1)), ACL_TENSOR_DATA_END_OF_SEQUENCE);
  IS(acltdtGetTensorTypeFromItem(acltdtGetDataItem(received, 2)), ACL_TENSOR_DATA_UNDEFINED);
  inspect(received, static_cast<const char*>(acltdtGetDataAddrFromItem(acltdtGetDataItem(received, 0))));
  OK(acltdtSendTensor(channel, sent, 0));
  OK(acltdtCleanChannel(channel));
  size_t size = 1;
  OK(acltdtQueryChannelSize(channel, &size));
  IS(size, 0);
  for (acltdtDataItem* item : items) OK(acltdtDestroyDataItem(item));
  for (acltdtDataset* dataset : {sent, received}) OK(acltdtDestroyDataset(dataset));
  OK(acltdtDestroyChannel(channel));
}

TEST(Tdt, AChannelDeliversACopy) {
  const auto inspect = [](acltdtDataset* /*received*/, const char* text) { EXPECT_STREQ(text, "abcde"); };
  EXPECT_TRUE(Finds(RunProgram("", [&] { SendAndReceive(inspect); }), {}));
}

TEST(Tdt, ARuleCorruptsAReceivedTensor) {
  const auto inspect = [](acltdtDataset* /*received*/, const char* text) { EXPECT_STREQ(text, "Abcde"); };
  EXPECT_TRUE(Finds(RunProgram(R"({"rules": [{"call": "acltdtReceiveTensor", "corrupt": {"xor": 32}}]})",
                               [&] { SendAndReceive(inspect); }),
                    {}));
}

TEST(Tdt, AReceivedItemIsTheDatasetsToDestroy) {
  const auto inspect = [](acltdtDataset* received, const char* /*text*/) {
    OK(acltdtDestroyDataItem(acltdtGetDataItem(received, 0)));
  };
  EXPECT_TRUE(Finds(RunProgram("", [&] { SendAndReceive(inspect); }), {"stale-handle"}));
}

TEST(Tdt, AQueueWhoseDestructionIsScriptedToFailIsNoLeak) {
  const auto program = [] {
    const Bench bench;
    StartHostQueues();
    IS(rtMemQueueDestroy(0, NewQueue()), kDriver);
  };
  EXPECT_TRUE(Finds(RunProgram(R"({"returns": {"rtMemQueueDestroy": 507899}})", program), {}));
}

TEST(Tdt, AChannelLeaksOnce) {
  EXPECT_TRUE(Finds(RunProgram("", [] { acltdtCreateChannelWithCapacity(0, "kept", 2); }), {"leak"}));
}

}  // namespace
}  // namespace fakenpu::test
