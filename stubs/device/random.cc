#include "stubs/device/random.h"

#include <cmath>
#include <cstring>
#include <random>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

using Distribution = RandomJob::Distribution;

constexpr double kTruncation = 2;  // In standard deviations.

Range OnDevice(Machine& machine, const void* pointer, size_t size, bool write) {
  Range range = Resolve(machine, pointer, size, write);
  Require(range.allocation != nullptr, "the memory is not the device's");
  return range;
}

class RandomWork : public Work {
 public:
  RandomWork(Machine& machine, const RandomJob& job)
      : job_(job),
        inputs_{Input(machine, job.shape[0], job.type.size), Input(machine, job.shape[1], job.type.size),
                Input(machine, job.seed, sizeof(uint64_t)), Input(machine, job.count, sizeof(uint64_t))},
        counter_(OnDevice(machine, job.counter, sizeof(uint64_t), true)),
        result_(OnDevice(machine, job.result, job.count.is_address ? 1 : SizeOf(job.count.word), true)) {}

  void OnQueued(Task& task) const override {
    for (const Range& input : inputs_) task.Use(input, false);
    task.Use(counter_, true);
    task.Use(result_, true);
  }

  Progress Run(Task& task) const override {
    std::array<uint64_t, 4> words{job_.shape[0].word, job_.shape[1].word, job_.seed.word, job_.count.word};
    for (size_t index = 0; index < words.size(); ++index) {
      if (inputs_[index].size == 0) continue;
      task.Touch(inputs_[index], false);
      std::memcpy(&words[index], inputs_[index].Bytes(), inputs_[index].size);
    }
    const uint64_t seed = words[2];
    const uint64_t count = words[3];
    const Range result =
        job_.count.is_address ? OnDevice(task.stream->machine(), job_.result, SizeOf(count), true) : result_;
    task.Touch(counter_, true);
    uint64_t position = 0;
    std::memcpy(&position, counter_.Bytes(), sizeof position);
    std::seed_seq seeds{seed, seed >> 32, position, position >> 32};
    std::mt19937_64 engine(seeds);
    position += count;
    std::memcpy(counter_.Bytes(), &position, sizeof position);
    if (count == 0) return {};
    task.Touch(result, true);
    Generate(engine, reinterpret_cast<const char*>(words.data()), reinterpret_cast<const char*>(&words[1]),
             result.Bytes(), count);
    return {};
  }

 private:
  static Range Input(Machine& machine, const RandomJob::Operand& operand, size_t size) {
    return operand.is_address ? OnDevice(machine, FromWord<const void*>(operand.word), size, false) : Range();
  }

  size_t SizeOf(uint64_t count) const {
    if (job_.distribution == Distribution::kBitmask) return count / 8 + (count % 8 != 0 ? 1 : 0);
    return count <= SIZE_MAX / job_.type.size ? count * job_.type.size : SIZE_MAX;
  }

  void Generate(std::mt19937_64& engine, const char* first, const char* second, char* to, uint64_t count) const {
    const NumberType type = job_.type;
    const double one = type.Load(first);
    const double other = type.Load(second);
    std::uniform_real_distribution<double> unit;
    std::normal_distribution<double> normal;
    if (job_.distribution == Distribution::kBitmask) {
      std::memset(to, 0, SizeOf(count));
      for (uint64_t bit = 0; bit < count; ++bit) {
        if (unit(engine) >= one) to[bit / 8] = static_cast<char>(to[bit / 8] | 1 << bit % 8);
      }
      return;
    }
    for (char* end = to + SizeOf(count); to != end; to += type.size) {
      if (type.integer()) {
        const uint64_t span = type.LoadInteger(second) - type.LoadInteger(first);
        type.StoreInteger(to, type.LoadInteger(first) + (span != 0 ? engine() % span : 0));
      } else if (job_.distribution == Distribution::kUniform) {
        type.Store(to, one + unit(engine) * (other - one));
        if (type.Load(to) == other) type.Store(to, one);  // Rounding must not reach the open end.
      } else {
        double deviation = normal(engine);
        while (job_.distribution == Distribution::kTruncatedNormal && std::fabs(deviation) > kTruncation) {
          deviation = normal(engine);
        }
        type.Store(to, one + deviation * other);
      }
    }
  }

  RandomJob job_;
  std::array<Range, 4> inputs_;  // Empty for an operand that is a value.
  Range counter_;
  Range result_;
};

}  // namespace

void GenerateLater(Stream& stream, const RandomJob& job) {
  stream.Enqueue(std::make_shared<RandomWork>(stream.machine(), job));
}

}  // namespace fakenpu::device
