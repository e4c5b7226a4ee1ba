// Models, labels and control flow.

#include "stubs/acl/acl.h"

namespace fakenpu::model {

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  RequireGiven(stream);
  return model::rtStreamBeginCapture(stream, static_cast<rtStreamCaptureMode>(mode));
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  RequireGiven(stream);
  return model::rtStreamEndCapture(stream, modelRI);
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
  RequireGiven(stream);
  RequireValid(status != nullptr || modelRI != nullptr, "both pointers are null");
  rtStreamCaptureStatus own = RT_STREAM_CAPTURE_STATUS_NONE;
  Check(model::rtStreamGetCaptureInfo(stream, &own, modelRI));
  if (status != nullptr) *status = static_cast<aclmdlRICaptureStatus>(own);
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  RequireGiven(mode);
  auto own = static_cast<rtStreamCaptureMode>(*mode);
  Check(model::rtThreadExchangeCaptureMode(&own));
  *mode = static_cast<aclmdlRICaptureMode>(own);
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
  RequireGiven(stream);
  return model::rtsStreamBeginTaskGrp(stream);
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* handle) {
  RequireGiven(stream, handle);
  return model::rtsStreamEndTaskGrp(stream, handle);
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle) {
  RequireGiven(stream, handle);
  return model::rtsStreamBeginTaskUpdate(stream, handle);
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
  RequireGiven(stream);
  return model::rtsStreamEndTaskUpdate(stream);
}

aclError aclmdlRIBuildBegin(aclmdlRI* modelRI, uint32_t flag) {
  RequireGiven(modelRI);
  return model::rtsModelCreate(modelRI, flag);
}

aclError aclmdlRIBindStream(aclmdlRI modelRI, aclrtStream stream, uint32_t flag) {
  RequireGiven(modelRI);
  return model::rtsModelBindStream(modelRI, stream, flag);
}

aclError aclmdlRIUnbindStream(aclmdlRI modelRI, aclrtStream stream) {
  RequireGiven(modelRI);
  return model::rtModelUnbindStream(modelRI, stream);
}

aclError aclmdlRIEndTask(aclmdlRI modelRI, aclrtStream stream) {
  RequireGiven(modelRI);
  return model::rtEndGraph(modelRI, stream);
}

aclError aclmdlRIBuildEnd(aclmdlRI modelRI, void* reserve) {
  RequireGiven(modelRI);
  RequireUnused(reserve);
  return model::rtModelLoadComplete(modelRI);
}

aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t timeout) {
  RequireGiven(modelRI);
  return model::rtsModelExecute(modelRI, timeout);
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  RequireGiven(modelRI);
  return model::rtModelExecute(modelRI, stream, 0);
}

aclError aclmdlRIAbort(aclmdlRI modelRI) { return model::rtModelAbort(modelRI); }

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  RequireGiven(modelRI);
  return model::rtModelDestroy(modelRI);
}

aclError aclmdlRISetName(aclmdlRI modelRI, const char* name) {
  RequireGiven(modelRI, name);
  return model::rtsModelSetName(modelRI, name);
}

aclError aclmdlRIGetName(aclmdlRI modelRI, uint32_t maxLen, char* name) {
  RequireGiven(modelRI, name);
  return model::rtsModelGetName(modelRI, maxLen, name);
}

aclError aclmdlRIGetId(aclmdlRI modelRI, uint32_t* modelRIId) {
  RequireGiven(modelRI, modelRIId);
  return model::rtModelGetId(modelRI, modelRIId);
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t flags) {
  RequireGiven(modelRI, path);
  return model::rtModelDebugJsonPrint(modelRI, path, flags);
}

aclError aclrtCreateLabel(aclrtLabel* label) {
  RequireGiven(label);
  return model::rtsLabelCreate(label);
}

aclError aclrtDestroyLabel(aclrtLabel label) {
  RequireGiven(label);
  return model::rtsLabelDestroy(label);
}

aclError aclrtSetLabel(aclrtLabel label, aclrtStream stream) {
  RequireGiven(label, stream);
  return model::rtsLabelSet(label, stream);
}

aclError aclrtCreateLabelList(aclrtLabel* labels, size_t num, aclrtLabelList* labelList) {
  RequireGiven(labels, labelList);
  return model::rtsLabelSwitchListCreate(labels, num, labelList);
}

aclError aclrtDestroyLabelList(aclrtLabelList labelList) {
  RequireGiven(labelList);
  return model::rtsLabelSwitchListDestroy(labelList);
}

aclError aclrtSwitchLabelByIndex(void* ptr, uint32_t maxValue, aclrtLabelList labelList, aclrtStream stream) {
  RequireGiven(ptr, labelList, stream);
  return model::rtsLabelSwitchByIndex(ptr, maxValue, labelList, stream);
}

aclError aclrtActiveStream(aclrtStream activeStream, aclrtStream stream) {
  RequireGiven(activeStream, stream);
  return model::rtStreamActive(activeStream, stream);
}

aclError aclrtSwitchStream(void* leftValue, aclrtCondition cond, void* rightValue, aclrtCompareDataType dataType,
                           aclrtStream trueStream, aclrtStream falseStream, aclrtStream stream) {
  RequireGiven(leftValue, rightValue, trueStream, stream);
  RequireUnused(falseStream);
  return model::rtStreamSwitchEx(leftValue, static_cast<rtCondition_t>(cond), rightValue, trueStream, stream,
                                 static_cast<rtSwitchDataType_t>(dataType));
}

}  // namespace fakenpu::model
