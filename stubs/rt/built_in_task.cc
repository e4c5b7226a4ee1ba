// Reductions and random numbers.
#include <cstring>

#include "stubs/device/random.h"
#include "stubs/device/reduce.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

using Form = NumberType::Form;

NumberType ReducedType(rtDataType_t type) {
  switch (type) {
    case RT_DATA_TYPE_FP32:
      return {Form::kFloat, 4};
    case RT_DATA_TYPE_FP16:
      return {Form::kFloat, 2};
    case RT_DATA_TYPE_BFP16:
      return {Form::kBrainFloat, 2};
    case RT_DATA_TYPE_INT8:
      return {Form::kSigned, 1};
    case RT_DATA_TYPE_INT16:
      return {Form::kSigned, 2};
    case RT_DATA_TYPE_INT32:
      return {Form::kSigned, 4};
    case RT_DATA_TYPE_UINT8:
      return {Form::kUnsigned, 1};
    case RT_DATA_TYPE_UINT16:
      return {Form::kUnsigned, 2};
    case RT_DATA_TYPE_UINT32:
      return {Form::kUnsigned, 4};
    default:
      Require(static_cast<uint32_t>(type) < RT_DATA_TYPE_END, "there is no such type");
      NotModelled("this type");
  }
}

RandomJob::Operand OperandOf(const rtRandomParaInfo_t& info, size_t most) {
  Require(info.isAddr <= 1, "isAddr is 0 or 1");
  RandomJob::Operand operand{0, info.isAddr == 1};
  Require(info.size != 0 && info.size <= (operand.is_address ? sizeof(void*) : most), "a size does not fit its type");
  std::memcpy(&operand.word, info.valueOrAddr, operand.is_address ? sizeof(void*) : info.size);
  return operand;
}

}  // namespace

rtError_t rtReduceAsync(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtRecudeKind_t kind,
                        rtDataType_t type, rtStream_t stm) {
  Require(dst != nullptr && src != nullptr, "the source or the destination is null");
  Require(cnt != 0 && cnt <= destMax, "the count is 0, or above the destination's size");
  Require(kind >= RT_MEMCPY_SDMA_AUTOMATIC_ADD && kind < RT_RECUDE_KIND_END, "there is no such reduction");
  const NumberType number = ReducedType(type);
  if (kind == RT_MEMCPY_SDMA_AUTOMATIC_EQUAL) NotModelled("RT_MEMCPY_SDMA_AUTOMATIC_EQUAL");
  ReduceLater(OwnStream(stm), dst, src, cnt, static_cast<Reduction>(kind - RT_MEMCPY_SDMA_AUTOMATIC_ADD), number);
  return RT_ERROR_NONE;
}

rtError_t rtsLaunchReduceAsyncTask(const rtReduceInfo_t* reduceInfo, rtStream_t stm, const void* reserve) {
  const rtReduceInfo_t& info = Need(reduceInfo);
  Require(reserve == nullptr, "the reserved argument must be null");
  return model::rtReduceAsync(info.dst, info.count, info.src, info.count, info.kind, info.type, stm);
}

rtError_t rtsLaunchRandomNumTask(const rtRandomNumTaskInfo_t* taskInfo, rtStream_t stm, void* reserve) {
  static constexpr NumberType kTypes[] = {{Form::kSigned, 4},   {Form::kSigned, 8},     {Form::kUnsigned, 4},
                                          {Form::kUnsigned, 8}, {Form::kBrainFloat, 2}, {Form::kFloat, 2},
                                          {Form::kFloat, 4}};
  const rtRandomNumTaskInfo_t& info = Need(taskInfo);
  Require(reserve == nullptr, "the reserved argument must be null");
  Stream& stream = OwnStream(stm);
  const auto& [function, shape] = info.randomNumFuncParaInfo;
  Require(static_cast<uint32_t>(function) < RT_RANDOM_NUM_FUNC_TYPE_MAX, "there is no such distribution");
  Require(static_cast<uint32_t>(info.dataType) < std::size(kTypes), "there is no such type");
  const NumberType type = kTypes[info.dataType];
  Require(!type.integer() || function == RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, "only uniform numbers can be integers");
  Require(info.randomCounterAddr != nullptr && info.randomResultAddr != nullptr, "the counter or the result is null");
  RandomJob job{static_cast<RandomJob::Distribution>(function),
                type,
                {},
                OperandOf(info.randomSeed, sizeof(uint64_t)),
                OperandOf(info.randomNum, sizeof(uint64_t)),
                info.randomCounterAddr,
                info.randomResultAddr};
  // The union's members all start alike.
  job.shape[0] = OperandOf(shape.uniformDisInfo.min, type.size);
  if (function != RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK)
    job.shape[1] = OperandOf(shape.uniformDisInfo.max, type.size);
  GenerateLater(stream, job);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
