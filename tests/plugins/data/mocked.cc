extern "C" {
#include "store.h"
}

#include "fakenpu/mocks/libstore.h"
#include "fakenpu/npu.h"

TEST(Store, IsScriptedMockedAndRecorded) {
  fakenpu::Npu npu(R"({"returns": {"store_sync": "STORE_FULL"}})");
  fakenpu::mock::store_put put;
  EXPECT_CALL(put, Call(testing::_, 1)).WillOnce(testing::Return(STORE_NOMEM)).WillOnce(testing::DoDefault());
  fakenpu::mock::store_sum sum;
  EXPECT_CALL(sum, Call(testing::StrEq("id")));
  EXPECT_EQ(store_sync(), STORE_FULL);
  EXPECT_EQ(store_put("ab", 1), STORE_NOMEM);
  EXPECT_EQ(store_put("ab", 1), STORE_OK);
  EXPECT_EQ(store_sum("id", 2, 0.5), 4.5);
  EXPECT_EQ(store_count(), 1);
  EXPECT_EQ(npu.Calls("store_put")[0].Arg<std::string>("key"), "a");
}
