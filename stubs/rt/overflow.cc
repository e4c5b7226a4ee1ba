// What becomes of floating-point overflow, and where the device notes it.
#include "stubs/device/transfer.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

constexpr size_t kNotesSize = 512;
constexpr size_t kStatusSize = 64;

struct OverflowMode {
  std::optional<rtFloatOverflowMode_t> chosen;
};

struct OverflowSwitch {
  uint32_t on = 0;
};

// A context's. Only a kernel's stand-in can note an overflow there.
struct OverflowNotes {
  void* pointer = nullptr;
};

void* NotesOf(Context& context) {
  auto& notes = context.parts.Get<OverflowNotes>();
  if (notes.pointer == nullptr) {
    Allocation& block = AllocateOnDevice(context.device, kNotesSize, kNotesSize, ResourceKind::kRegister);
    block.runtime_owned = true;
    block.storage->Fill(0, kNotesSize, 0);
    notes.pointer = block.pointer();
  }
  return notes.pointer;
}

// The runtime's streams share the notes, so the checks are not told of these.
class NotesWork : public Work {
 public:
  NotesWork(Range notes, std::optional<Range> output) : notes_(std::move(notes)), output_(std::move(output)) {}

  void OnQueued(Task& task) const override {
    if (output_) task.Use(*output_, true);
  }

  Progress Run(Task& task) const override {
    if (output_) {
      task.Touch(*output_, true);
      MoveBytes(*output_, notes_.Part(0, output_->size));
    } else {
      notes_.storage->Fill(0, kNotesSize, 0);
    }
    return {};
  }

 private:
  Range notes_;
  std::optional<Range> output_;  // Without one, they are cleared.
};

rtError_t QueueOnNotes(Stream& stream, std::optional<Range> output) {
  stream.Enqueue(std::make_shared<NotesWork>(Resolve(stream.machine(), NotesOf(*stream.context), kNotesSize, true),
                                             std::move(output)));
  return RT_ERROR_NONE;
}

}  // namespace

rtError_t rtSetDeviceSatMode(rtFloatOverflowMode_t floatOverflowMode) {
  Require(static_cast<uint32_t>(floatOverflowMode) < RT_OVERFLOW_MODE_UNDEF, "there is no such mode");
  Machine& machine = TheMachine();
  const FamilyTraits& traits = machine.soc.traits;
  Require(floatOverflowMode == RT_OVERFLOW_MODE_INFNAN ? traits.modern() : traits.family != Family::k950,
          "this chip has only the other mode", Status::kNotSupported);
  machine.parts.Get<OverflowMode>().chosen = floatOverflowMode;
  return RT_ERROR_NONE;
}

rtError_t rtGetDeviceSatMode(rtFloatOverflowMode_t* floatOverflowMode) {
  Machine& machine = TheMachine();
  Need(floatOverflowMode) = machine.parts.Get<OverflowMode>().chosen.value_or(
      machine.soc.traits.modern() ? RT_OVERFLOW_MODE_INFNAN : RT_OVERFLOW_MODE_SATURATION);
  return RT_ERROR_NONE;
}

rtError_t rtSetStreamOverflowSwitch(rtStream_t stm, uint32_t flags) {
  if (!TheMachine().soc.traits.modern()) return RT_ERROR_NONE;  // There it is always on.
  Require(flags <= 1, "the switch must be 0 or 1");
  OwnStream(stm).parts.Get<OverflowSwitch>().on = flags;
  return RT_ERROR_NONE;
}

rtError_t rtGetStreamOverflowSwitch(rtStream_t stm, uint32_t* flags) {
  Need(flags);
  Stream& stream = OwnStream(stm);
  *flags = stream.machine().soc.traits.modern() ? stream.parts.Get<OverflowSwitch>().on : 1;
  return RT_ERROR_NONE;
}

rtError_t rtCtxGetOverflowAddr(void** overflowAddr) {
  Need(overflowAddr);
  *overflowAddr = NotesOf(CurrentContext());
  return RT_ERROR_NONE;
}
rtError_t rtsCtxGetFloatOverflowAddr(void** overflowAddr) { return model::rtCtxGetOverflowAddr(overflowAddr); }

rtError_t rtGetDeviceSatStatus(void* outputAddrPtr, uint64_t outputSize, rtStream_t stm) {
  Require(outputAddrPtr != nullptr && outputSize == kStatusSize, "the output must be 64 bytes");
  Stream& stream = OwnStream(stm);
  return QueueOnNotes(stream, Resolve(stream.machine(), outputAddrPtr, outputSize, true));
}
rtError_t rtsGetFloatOverflowStatus(void* outputAddrPtr, uint64_t outputSize, rtStream_t stm) {
  return model::rtGetDeviceSatStatus(outputAddrPtr, outputSize, stm);
}

rtError_t rtCleanDeviceSatStatus(rtStream_t stm) { return QueueOnNotes(OwnStream(stm), std::nullopt); }
rtError_t rtsResetFloatOverflowStatus(rtStream_t stm) { return model::rtCleanDeviceSatStatus(stm); }

}  // namespace fakenpu::model
