// An event that several processes record and wait for.
#pragma once

#include <memory>
#include <string>

#include "stubs/device/event.h"
#include "stubs/device/exports.h"

namespace fakenpu::device {

class IpcEvent : public Event {
 public:
  static IpcEvent& Create(Device& device, uint32_t flags);
  static IpcEvent& Open(Device& device, uint32_t flags, std::string_view name);
  IpcEvent(Device& device, uint32_t flags, std::shared_ptr<Segment> state);

  // For Open, in any process.
  std::string ExportedName();

  void Record(Stream& stream) override;
  void MakeWait(Stream& stream, std::optional<scenario::Duration> limit) override;
  bool recorded() const override;
  bool Query() override;
  void Synchronize(Milliseconds timeout) override;

 private:
  void OnRelease() override;

  std::shared_ptr<Segment> state_;
  std::unique_ptr<Export> export_;
};

}  // namespace fakenpu::device
