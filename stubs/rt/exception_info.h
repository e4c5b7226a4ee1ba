// A failed task, as the program's callbacks are told of it.
#pragma once

#include "stubs/rt/rt.h"

namespace fakenpu::model {

inline rtExceptionInfo_t ExceptionInfoOf(const TaskFailure& failure) {
  rtExceptionInfo_t info{};
  info.taskid = failure.task_id;
  info.streamid = failure.stream_id;
  info.tid = failure.thread;
  info.deviceid = failure.logic_device;
  info.retcode = static_cast<uint32_t>(failure.status);
  return info;
}

}  // namespace fakenpu::model
