// A device as one process sees it, and the contexts on it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>

#include "stubs/device/stream.h"

namespace fakenpu::device {

class Context : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kContext;

  // Opens the device if it is not open.
  static Context& Create(Device& device);
  explicit Context(Device& device) : Resource(kKind), device(device) {}

  // Waits for its work first.
  void Destroy();

  // Waits for all its streams. Refuses the call with the first failure, or if the time runs out.
  void Synchronize(Milliseconds timeout);

  // Whether its tasks are skipped, since one failed in stop-on-failure mode or the device is broken.
  bool IsStopped() const;
  void RequireNotStopped() const;
  void NoteFailure(Status status);

  // The program is being told that nothing more will run, which is as good as a wait.
  void CountWorkAsOver() const;
  void ForgetFailure() { failure_ = Status::kOk; }

  // The last task of each stream that can be waited for.
  std::vector<Point> Ends() const;

  Device& device;
  Holdings holdings;
  std::map<uint32_t, Stream*> streams;    // By id.
  std::map<uint32_t, Stream*> unsettled;  // Those that have had a task or a capture since Synchronize last saw to them.
  Stream* default_stream = nullptr;
  bool stops_on_failure = false;

 protected:
  void OnRelease() override;

 private:
  Status failure_ = Status::kOk;
};

class Device {
 public:
  Device(Machine& machine, uint32_t user_id, uint32_t logic_id, uint32_t physical_id);

  // Counts one more use, and returns the default context.
  Context& Select();

  // Counts one use less or, by `force`, none; the last takes the default context with it.
  void Reset(bool force);
  uint64_t uses() const { return uses_; }

  // Until the cure, calls that need the device fail with `status`.
  void Break(Status status, scenario::Cure cure);
  bool broken() const { return breakage_.has_value(); }
  void RequireWorking() const;

  // When its last context has gone, so does all else on it.
  void CloseIfUnused();

  Machine& machine;
  const uint32_t user_id;
  const uint32_t logic_id;
  const uint32_t physical_id;
  Capacity memory;
  IdPool stream_ids;
  IdPool event_ids;
  IdPool notify_ids;
  Holdings contexts;
  Holdings holdings;  // All else that goes when the device is closed.
  Context* default_context = nullptr;
  Parts parts;  // Cleared when the device is closed.

 private:
  struct Breakage {
    Status status;
    scenario::Cure cure;
  };

  uint64_t uses_ = 0;
  std::optional<Breakage> breakage_;
};

}  // namespace fakenpu::device
