// What matchers ask of the machine. Looking runs no task and makes no finding.
#include <fmt/core.h>

#include <stdexcept>

#include "stubs/core/wording.h"
#include "stubs/device/address_space.h"
#include "stubs/device/machine.h"
#include "stubs/testing/bridging.h"

namespace fakenpu::test {
namespace {

using device::Resource;
using device::TheMachine;

// What the program has to release.
template <typename Visit>
void ForEachLive(const Visit& visit) {
  TheMachine().ForEachHoldings([&](device::Holdings& held, bool /*broken*/) {
    for (const auto& resource : held) {
      if (!resource->runtime_owned) visit(*resource);
    }
  });
}

const device::Stream& FindStream(const void* handle) {
  if (const device::Context* context = handle == nullptr ? device::PeekAtContext() : nullptr) {
    return *context->default_stream;
  }
  for (const device::Stream* stream : TheMachine().Streams()) {
    if (stream->handle() == handle) return *stream;
  }
  throw std::runtime_error("which is not a live stream");
}

}  // namespace

FAKENPU_EXPORT uint64_t fakenpu_current_context(FakenpuSink name) {
  Word identity = 0;
  Guarded(name, [&] {
    LockModel();
    const device::Context* context = device::PeekAtContext();
    if (context == nullptr) return Put(name, "no context");
    identity = ToWord<void*>(context->handle());
    Put(name, fmt::format("{} on device {}", context->Name(), context->device.user_id));
  });
  return identity;
}

FAKENPU_EXPORT bool fakenpu_stream_is_idle(const void* handle, FakenpuSink why_not) {
  return Guarded(why_not, [&] {
    LockModel();
    const device::Stream& stream = FindStream(handle);
    // Whether a task has really run yet is a matter of timing; whether the program has waited for it is not.
    const uint64_t open = stream.timeline->queued - stream.timeline->observed();
    if (open == 0) return;
    std::string text = fmt::format("{} has {} that nothing has waited for", stream.Name(), Counted(open, "task"));
    if (const Origin* last = stream.tasks.empty() ? nullptr : &stream.tasks.back()->origin; last && last->stack) {
      text += fmt::format(", the last from {}{}", last->name(), At(*last->stack));
    }
    throw std::runtime_error(text);
  });
}

FAKENPU_EXPORT void fakenpu_live(FakenpuSink identities) {
  Guarded({}, [&] {
    ForEachLive([&](const Resource& resource) {
      const auto identity = ToWord<void*>(resource.handle());
      Put(identities, {reinterpret_cast<const char*>(&identity), sizeof identity});
    });
  });
}

FAKENPU_EXPORT void fakenpu_describe_live(uint64_t identity, FakenpuSink text) {
  Guarded(text, [&] {
    ForEachLive([&](const Resource& resource) {
      if (ToWord<void*>(resource.handle()) != identity) return;
      const Origin& made = resource.made;
      Put(text, fmt::format("{} from {}{}", resource.Describe(), made.name(), made.stack ? At(*made.stack) : ""));
    });
  });
}

FAKENPU_EXPORT bool fakenpu_peek(const void* address, size_t size, FakenpuSink bytes, FakenpuSink problem) {
  return Guarded(problem, [&] {
    LockModel();
    const auto start = ToWord<const void*>(address);
    const device::Allocation* allocation = device::AddressSpace::Get().Find(start);
    if (allocation == nullptr) throw std::runtime_error("which is not memory that the runtime gave out");
    const size_t offset = start - allocation->base;
    std::optional<std::string> denial;
    if (!allocation->held()) {
      denial = "it has been released";
    } else if (size > allocation->size || offset > allocation->size - size) {
      denial = "that ends sooner";
    } else {
      denial = allocation->Denies(offset, size, false);
    }
    if (denial) throw std::runtime_error(fmt::format("which is in {}, but {}", allocation->Describe(), *denial));
    const device::Range range = device::Resolve(TheMachine(), address, size, false);
    Put(bytes, {range.Bytes(), size});
  });
}

}  // namespace fakenpu::test
