// What scale.h's functions do, for `fakenpu stub --handlers`.
#include <map>

#include "fakenpu/plugin.h"
#include "scale.h"

namespace fakenpu::model {
namespace {

struct Plan {
  float* weights;
  size_t count;
};

struct Plans {
  std::map<int, Plan> live;
  int last = 0;
};

Plan PlanNumbered(int number) {
  const State<Plans> plans;
  if (const auto plan = plans->live.find(number); plan != plans->live.end()) return plan->second;
  Report("stale-handle", "there is no plan " + std::to_string(number));
  Refuse(SCALE_BAD_ARGUMENT);
}

void Multiply(Kernel& kernel, float* data, Plan plan) {
  std::vector<float> values = kernel.Read(data, plan.count);
  const std::vector<float> weights = kernel.Read(plan.weights, plan.count);
  for (size_t index = 0; index < plan.count; ++index) values[index] *= weights[index];
  kernel.Write(data, values);
}

}  // namespace

ScaleStatus ScaleCreate(const float* weights, size_t count, int* plan) {
  Require(weights != nullptr && count != 0 && plan != nullptr, SCALE_BAD_ARGUMENT);
  auto* copy = static_cast<float*>(AllocateOnDevice(count * sizeof(float)));
  Copy(copy, weights, count * sizeof(float));
  const State<Plans> plans;
  *plan = ++plans->last;
  plans->live[*plan] = {copy, count};
  return SCALE_OK;
}

ScaleStatus ScaleRun(int plan, void* data, void* stream) {
  Queue(stream, Multiply, static_cast<float*>(data), PlanNumbered(plan));
  return SCALE_OK;
}

ScaleStatus ScaleDestroy(int plan) {
  FreeOnDevice(PlanNumbered(plan).weights);
  State<Plans>()->live.erase(plan);
  return SCALE_OK;
}

}  // namespace fakenpu::model
