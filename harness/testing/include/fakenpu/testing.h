// Scripts and inspects the fake NPU from a GoogleTest. Link with -lfakenpu; no harness is needed.
//
//   fakenpu::Npu npu;
//   npu.SetFuncRet("aclrtSetDevice", ACL_ERROR_RT_INVALID_DEVICEID);
//   EXPECT_FALSE(Engine().Start());
//   EXPECT_THAT(npu.Calls("aclrtMalloc"), testing::IsEmpty());
//
// The mocks' names bring in every header of the API. Define FAKENPU_NO_MOCK_NAMES if those clash with a test's own, or
// are the vendor's of another version; fakenpu::FunctionMock still works then.
#pragma once

#include "fakenpu/matchers.h"
#include "fakenpu/mock.h"
#include "fakenpu/npu.h"
#include "fakenpu/scenario_test.h"

#ifndef FAKENPU_NO_MOCK_NAMES
#include "fakenpu/mocks.h"
#endif
