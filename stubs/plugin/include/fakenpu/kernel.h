// Host stand-ins for kernels. Header-only C++17; link -lfakenpu.
//
//   void Double(fakenpu::Kernel& kernel, float* data, uint32_t count) {
//     std::vector<float> values = kernel.Read(data, count);
//     for (float& value : values) value *= 2;
//     kernel.Write(data, values);
//   }
//
//   const bool registered = fakenpu::RegisterKernel("double", Double);      // For aclrtLaunchKernel and its kin.
//   fakenpu::LaunchKernel("double", blocks, stream, Double, data, count);   // In place of double<<<...>>>(data,
//   count).
//
// A stand-in is a function, or a lambda whose captures can be copied as bytes. It takes a Kernel& and then the kernel's
// parameters. It runs once for a launch, whatever the number of blocks, in stream order and on a thread of its
// stream's, so it may block. If it throws, that is a `crash` finding and its task fails.
#pragma once

#include <cstring>
#include <exception>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "fakenpu/task.h"

namespace fakenpu {

// One run of a stand-in. A bad range is a finding; it fails the task and ends the stand-in by throwing Stopped.
class Kernel {
 public:
  struct Stopped {};

  explicit Kernel(void* task) : task_(task) {}

  const char* name() const { return fakenpu_task_name(task_); }
  uint32_t blocks() const { return fakenpu_task_blocks(task_); }

  // The next argument, after those that the stand-in takes as parameters.
  template <typename T>
  T NextArgument() {
    size_t size = 0;
    size_t alignment = 0;
    const auto* bytes = static_cast<const char*>(fakenpu_task_arguments(task_, &size, &alignment));
    const size_t offset = AlignedUp(taken_, alignment != 0 ? alignment : alignof(T));
    taken_ = offset + Bytes<T>(1);
    if (taken_ > size) {
      const std::string problem = std::string("the stand-in for ") + name() + " takes " + std::to_string(taken_) +
                                  " bytes of arguments or more, but the launch gave " + std::to_string(size);
      Report("out-of-bounds", problem.c_str());
      Fail();
    }
    T value;
    std::memcpy(&value, bytes + offset, sizeof(T));
    return value;
  }

  template <typename T>
  T Read(const T* device) {
    T value;
    Check(fakenpu_task_read(task_, device, &value, Bytes<T>(1)));
    return value;
  }

  template <typename T>
  std::vector<T> Read(const T* device, size_t count) {
    Check(fakenpu_task_read(task_, device, nullptr, Bytes<T>(count)));  // Before a wild count is allocated.
    std::vector<T> values(count);
    Check(fakenpu_task_read(task_, device, values.data(), Bytes<T>(count)));
    return values;
  }

  template <typename T>
  void Write(T* device, const std::common_type_t<T>* values, size_t count) {
    Check(fakenpu_task_write(task_, device, values, Bytes<T>(count)));
  }

  template <typename T>
  void Write(T* device, const std::common_type_t<T>& value) {
    Write(device, &value, 1);
  }

  template <typename T>
  void Write(T* device, const std::vector<T>& values) {
    Write(device, values.data(), values.size());
  }

  // Ends the stand-in and fails its task: with an ACL code, or else with its kind of core's exception.
  [[noreturn]] void Fail(int32_t code = 0) {
    fakenpu_task_fail(task_, code);
    throw Stopped();
  }

  // Reports a finding of a kind such as "out-of-bounds", and carries on. False if there is no such kind.
  bool Report(const char* kind, const char* message) { return fakenpu_task_report(task_, kind, message) == 0; }

  static constexpr size_t AlignedUp(size_t offset, size_t unit) { return (offset + unit - 1) / unit * unit; }

 private:
  template <typename T>
  static size_t Bytes(size_t count) {
    static_assert(std::is_trivially_copyable_v<T>, "device memory and arguments hold only plain data");
    return count <= SIZE_MAX / sizeof(T) ? count * sizeof(T) : SIZE_MAX;
  }

  static void Check(int32_t code) {
    if (code != 0) throw Stopped();
  }

  void* task_;
  size_t taken_ = 0;
};

namespace kernel_internal {

template <typename Function, typename Signature = decltype(std::function{std::declval<Function>()})>
struct StandIn;

template <typename Function, typename... Parameters>
struct StandIn<Function, std::function<void(Kernel&, Parameters...)>> {
  static_assert(std::is_trivially_copyable_v<Function> && alignof(Function) <= alignof(max_align_t),
                "a stand-in is copied as bytes: capture plain values, pointers or references");

  static void Run(void* task, const void* state) {
    Kernel kernel(task);
    try {
      // Braces take the arguments in order.
      std::apply(*static_cast<const Function*>(state), std::tuple<Kernel&, std::decay_t<Parameters>...>{
                                                           kernel, kernel.NextArgument<std::decay_t<Parameters>>()...});
    } catch (const Kernel::Stopped&) {
      return;
    } catch (const std::exception& error) {
      Threw(task, error.what());
    } catch (...) {
      Threw(task, "something other than a std::exception");
    }
  }

  static void Threw(void* task, const char* what) {
    const std::string problem = std::string("the stand-in for ") + fakenpu_task_name(task) + " threw: " + what;
    fakenpu_task_report(task, "crash", problem.c_str());
    fakenpu_task_fail(task, 0);
  }

  // As the members of a struct.
  static std::vector<char> Pack(const std::decay_t<Parameters>&... arguments) {
    std::vector<char> bytes;
    (Append(bytes, arguments), ...);
    return bytes;
  }

  template <typename T>
  static void Append(std::vector<char>& bytes, const T& argument) {
    const size_t offset = Kernel::AlignedUp(bytes.size(), alignof(T));
    bytes.resize(offset + sizeof(T));
    std::memcpy(&bytes[offset], &argument, sizeof(T));
  }
};

}  // namespace kernel_internal

// For launches of the kernel of this name, or of any that matches it as a glob, until the process ends. It may be
// called at any time, from a static initializer too. False if the name is null or empty.
template <typename Function>
bool RegisterKernel(const char* name, Function function) {
  return fakenpu_register_kernel(name, kernel_internal::StandIn<Function>::Run, &function, sizeof function) == 0;
}

// Queues the stand-in. Rules know this call as fakenpu_launch_kernel, and the name as its parameter `kernel`.
template <typename Function, typename... Arguments>
aclError LaunchKernel(const char* name, uint32_t blocks, void* stream, Function function,
                      const Arguments&... arguments) {
  using StandIn = kernel_internal::StandIn<Function>;
  const std::vector<char> bytes = StandIn::Pack(arguments...);
  return fakenpu_launch_kernel(name, blocks, stream, bytes.data(), bytes.size(), StandIn::Run, &function,
                               sizeof function);
}

}  // namespace fakenpu
