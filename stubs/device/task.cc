#include "stubs/device/task.h"

#include "stubs/device/machine.h"

namespace fakenpu::device {

void Task::Use(Resource& resource) const { stream->machine().Tell(&UseWatcher::OnUse, resource, *this); }

void Task::Use(const Range& range, bool write) const {
  if (range.allocation == nullptr) return;
  range.allocation->UsedBy(*this, range.offset(), range.size);
  if (!write) stream->machine().Tell(&UseWatcher::OnQueuedRead, range, *this);
}

void Task::Touch(const Range& range, bool write) const {
  if (range.allocation != nullptr && range.allocation->live())
    stream->machine().Tell(&UseWatcher::OnAccess, range, write, this);
}

bool Task::TimeIsUp(scenario::Duration time) {
  if (!alarm) alarm = stream->machine().scheduler.After(time);
  if (Clock::now() < *alarm) return false;
  alarm.reset();
  return true;
}

}  // namespace fakenpu::device
