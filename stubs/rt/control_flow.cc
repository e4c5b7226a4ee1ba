// Labels, and switching and activating a model's streams.
#include "stubs/device/control_flow.h"

#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

Label& OwnLabel(rtLabel_t handle) {
  auto& label = Get<Label>(handle);
  Require(label.context == &CurrentContext(), "the label belongs to another context", Status::kLabelContext);
  return label;
}

}  // namespace

rtError_t rtsLabelCreate(rtLabel_t* lbl) {
  Need(lbl);
  Context& context = CurrentContext();
  *lbl = context.device.machine.registry.Make<Label>(context.holdings, context).handle();
  return RT_ERROR_NONE;
}

rtError_t rtsLabelDestroy(rtLabel_t lbl) {
  Release(OwnLabel(lbl));
  return RT_ERROR_NONE;
}

rtError_t rtsLabelSet(rtLabel_t lbl, rtStream_t stm) {
  Label& label = OwnLabel(lbl);
  label.Set(OwnStream(stm));
  return RT_ERROR_NONE;
}

rtError_t rtsLabelSwitchListCreate(rtLabel_t* labels, size_t num, void** labelList) {
  Require(labels != nullptr && labelList != nullptr, "a pointer argument is null");
  Require(num != 0 && num <= UINT16_MAX, "the number of labels is out of range");
  std::vector<std::shared_ptr<Label>> listed;
  for (size_t index = 0; index < num; ++index) listed.push_back(OwnLabel(labels[index]).Shared<Label>());
  Device& device = CurrentDevice();
  *labelList = device.machine.registry.Make<LabelList>(device.holdings, std::move(listed)).handle();
  return RT_ERROR_NONE;
}

rtError_t rtsLabelSwitchListDestroy(void* labelList) {
  Release(Get<LabelList>(labelList));
  return RT_ERROR_NONE;
}

rtError_t rtsLabelSwitchByIndex(void* ptr, uint32_t maxValue, void* labelInfoPtr, rtStream_t stm) {
  Require(ptr != nullptr, "the index's address is null");
  auto& list = Get<LabelList>(labelInfoPtr);
  AddSwitchByIndex(OwnStream(stm), ptr, maxValue, list);
  return RT_ERROR_NONE;
}

rtError_t rtStreamSwitchEx(void* ptr, rtCondition_t condition, void* valuePtr, rtStream_t trueStream, rtStream_t stm,
                           rtSwitchDataType_t dataType) {
  static constexpr Condition kConditions[] = {[](int64_t left, int64_t right) { return left == right; },
                                              [](int64_t left, int64_t right) { return left != right; },
                                              [](int64_t left, int64_t right) { return left > right; },
                                              [](int64_t left, int64_t right) { return left >= right; },
                                              [](int64_t left, int64_t right) { return left < right; },
                                              [](int64_t left, int64_t right) { return left <= right; }};
  Require(ptr != nullptr && valuePtr != nullptr, "a value's address is null");
  auto& target = Get<Stream>(trueStream);
  Require(static_cast<uint32_t>(condition) < std::size(kConditions), "there is no such condition");
  Require(dataType == RT_SWITCH_INT32 || dataType == RT_SWITCH_INT64, "there is no such type");
  AddSwitch(OwnStream(stm), ptr, valuePtr, dataType == RT_SWITCH_INT32 ? sizeof(int32_t) : sizeof(int64_t),
            kConditions[condition], target);
  return RT_ERROR_NONE;
}
rtError_t rtsSwitchStream(void* leftValue, rtCondition_t cond, void* rightValue, rtSwitchDataType_t dataType,
                          rtStream_t trueStream, rtStream_t falseStream, rtStream_t stream) {
  Require(falseStream == nullptr, "the stream for a false condition must be null");
  return model::rtStreamSwitchEx(leftValue, cond, rightValue, trueStream, stream, dataType);
}

rtError_t rtStreamActive(rtStream_t activeStream, rtStream_t stm) {
  auto& target = Get<Stream>(activeStream);
  AddActivation(OwnStream(stm), target);
  return RT_ERROR_NONE;
}
rtError_t rtsActiveStream(rtStream_t activeStream, rtStream_t stream) {
  return model::rtStreamActive(activeStream, stream);
}

}  // namespace fakenpu::model
