// Notifies: a flag that one stream sets and another waits for and clears, in whichever order they are queued.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stubs/device/exports.h"
#include "stubs/device/stream.h"

namespace fakenpu::device {

class Notify : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kNotify;

  // The flag itself, in this process or among several.
  class Flag;

  static Notify& Create(Device& device);
  static Notify& Open(Device& device, std::string_view name);
  Notify(Device& device, uint32_t id, std::shared_ptr<Flag> flag)
      : Resource(kKind), device(device), id(id), flag_(std::move(flag)) {}

  void Record(Stream& stream);
  void WaitAndReset(Stream& stream, std::optional<scenario::Duration> limit);
  void Reset();

  // For Open, in another process.
  std::string ExportedName(bool open_to_all);

  Device& device;
  const uint32_t id;

 private:
  void OnRelease() override;

  std::shared_ptr<Flag> flag_;
  std::unique_ptr<Export> export_;
};

}  // namespace fakenpu::device
