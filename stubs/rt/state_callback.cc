#include "stubs/rt/state_callback.h"

namespace fakenpu::model {
namespace {

template <typename... Parameters>
class Callbacks {
 public:
  using Callback = std::function<void(Parameters...)>;

  // Without `given`, clears the name's slot. The older calls may take a name over; the newer may not.
  static rtError_t Set(const char* name, bool given, bool may_replace, Callback callback) {
    Require(name != nullptr, "the name is null");
    auto& by_name = TheMachine().parts.Get<Callbacks>().by_name_;
    Require(!given || may_replace || by_name.count(name) == 0, "a callback of that name is registered already");
    by_name.erase(name);
    if (given) by_name.emplace(name, std::move(callback));
    return RT_ERROR_NONE;
  }

  static void Tell(Parameters... arguments) {
    const auto* callbacks = TheMachine().parts.Find<Callbacks>();
    if (callbacks == nullptr) return;
    const auto by_name = callbacks->by_name_;
    const Unlocked unlocked;
    for (const auto& [name, callback] : by_name) callback(arguments...);
  }

 private:
  std::map<std::string, Callback> by_name_;
};

using StreamCallbacks = Callbacks<rtStream_t, rtStreamState>;
using DeviceCallbacks = Callbacks<uint32_t, rtDeviceState>;

}  // namespace

void TellStreamState(rtStream_t stream, rtStreamState state) { StreamCallbacks::Tell(stream, state); }
void TellDeviceState(const Device& device, rtDeviceState state) { DeviceCallbacks::Tell(device.user_id, state); }

rtError_t rtsRegStreamStateCallback(const char_t* regName, rtsStreamStateCallback callback, void* args) {
  return StreamCallbacks::Set(regName, callback != nullptr, false,
                              [=](rtStream_t stream, rtStreamState state) { callback(stream, state, args); });
}

rtError_t rtRegStreamStateCallback(const char_t* regName, rtStreamStateCallback callback) {
  return StreamCallbacks::Set(regName, callback != nullptr, true, [=](rtStream_t stream, rtStreamState state) {
    callback(stream, state == RT_STREAM_STATE_CREATE_POST);
  });
}

rtError_t rtsRegDeviceStateCallback(const char_t* regName, rtsDeviceStateCallback callback, void* args) {
  return DeviceCallbacks::Set(regName, callback != nullptr, false,
                              [=](uint32_t device, rtDeviceState state) { callback(device, state, args); });
}

rtError_t rtRegDeviceStateCallbackEx(const char_t* regName, rtDeviceStateCallback callback,
                                     rtDevCallBackDir_t notifyPos) {
  Require(notifyPos == DEV_CB_POS_FRONT || notifyPos == DEV_CB_POS_BACK, "there is no such position");
  return DeviceCallbacks::Set(regName, callback != nullptr, true, [=](uint32_t device, rtDeviceState state) {
    const bool before = state == RT_DEVICE_STATE_SET_PRE || state == RT_DEVICE_STATE_RESET_PRE;
    if (state != RT_DEVICE_STATE_RESET_POST && before == (notifyPos == DEV_CB_POS_FRONT))
      callback(device, state != RT_DEVICE_STATE_SET_PRE);
  });
}

}  // namespace fakenpu::model
