// The dump library's structs as plain bytes, which is how they pass between code with different std::strings.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "adump_api.h"

// One program may hold inline code built for both kinds of std::string, which must not be merged.
#if _GLIBCXX_USE_CXX11_ABI
#define FAKENPU_ABI new_strings
#else
#define FAKENPU_ABI old_strings
#endif

namespace fakenpu {
inline namespace FAKENPU_ABI {

// What a call read from the device to dump or print.
struct TensorDump {
  std::string opType;
  std::string opName;
  std::vector<Adx::TensorInfoV2> tensors;
  std::vector<std::string> contents;  // Of each tensor, up to 1 MiB.
};

namespace wire {

// Each struct is known by a field, so that these serve both its versions and any layout of it.
template <typename T, typename Visit>
auto EachField(T& tensor, Visit&& visit) -> decltype(void(tensor.tensorAddr)) {
  visit("type", tensor.type);
  visit("tensorSize", tensor.tensorSize);
  visit("format", tensor.format);
  visit("dataType", tensor.dataType);
  visit("tensorAddr", tensor.tensorAddr);
  visit("addrType", tensor.addrType);
  visit("placement", tensor.placement);
  visit("argsOffSet", tensor.argsOffSet);
  visit("shape", tensor.shape);
  visit("originShape", tensor.originShape);
}

template <typename T, typename Visit>
auto EachField(T& device, Visit&& visit) -> decltype(void(device.addr)) {
  visit("name", device.name);
  visit("addr", device.addr);
  visit("length", device.length);
}

template <typename T, typename Visit>
auto EachField(T& info, Visit&& visit) -> decltype(void(info.agingFlag)) {
  visit("agingFlag", info.agingFlag);
  visit("taskId", info.taskId);
  visit("streamId", info.streamId);
  visit("deviceId", info.deviceId);
  visit("contextId", info.contextId);
  visit("opType", info.opType);
  visit("opName", info.opName);
  visit("tensorInfos", info.tensorInfos);
  visit("deviceInfos", info.deviceInfos);
  visit("additionalInfo", info.additionalInfo);
}

template <typename T, typename Visit>
auto EachField(T& config, Visit&& visit) -> decltype(void(config.dumpStatus)) {
  visit("dumpPath", config.dumpPath);
  visit("dumpMode", config.dumpMode);
  visit("dumpStatus", config.dumpStatus);
  visit("dumpData", config.dumpData);
  visit("dumpSwitch", config.dumpSwitch);
  visit("dumpStatsItem", config.dumpStatsItem);
}

template <typename T, typename Visit>
auto EachField(T& dump, Visit&& visit) -> decltype(void(dump.contents)) {
  visit("opType", dump.opType);
  visit("opName", dump.opName);
  visit("tensors", dump.tensors);
  visit("contents", dump.contents);
}

template <typename T, typename Visit>
auto EachField(T& pair, Visit&& visit) -> decltype(void(pair.second)) {
  visit("first", pair.first);
  visit("second", pair.second);
}

template <typename T>
constexpr bool kIsText = std::is_class_v<T>&& std::is_convertible_v<const T&, std::string_view>;

template <typename T, typename = void>
constexpr bool kIsRange = false;
template <typename T>
constexpr bool kIsRange<T, std::void_t<typename T::value_type>> = true;

template <typename T, typename = void>
constexpr bool kIsMap = false;
template <typename T>
constexpr bool kIsMap<T, std::void_t<typename T::mapped_type>> = true;

template <typename T>
void Write(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  } else if constexpr (kIsText<T>) {
    const std::string_view text = value;
    Write(out, text.size());
    out += text;
  } else if constexpr (kIsRange<T>) {
    Write(out, value.size());
    for (const auto& item : value) Write(out, item);
  } else {
    EachField(value, [&](const char* /*name*/, const auto& field) { Write(out, field); });
  }
}

// `in` must have been written from the same kind of value.
template <typename T>
void Read(const char*& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    constexpr size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    std::memcpy(&value, in, kSize);
    in += kSize;
  } else if constexpr (kIsRange<T>) {
    size_t size = 0;
    Read(in, size);
    if constexpr (kIsText<T>) {
      value.assign(in, size);
      in += size;
    } else if constexpr (kIsMap<T>) {
      for (; size > 0; --size) {
        typename T::key_type key{};
        Read(in, key);
        Read(in, value[key]);
      }
    } else {
      value.resize(size);
      for (auto& item : value) Read(in, item);
    }
  } else {
    EachField(value, [&](const char* /*name*/, auto& field) { Read(in, field); });
  }
}

template <typename T>
std::string Encode(const T& value) {
  std::string bytes;
  Write(bytes, value);
  return bytes;
}

template <typename T>
T Decode(const char* bytes) {
  T value{};
  Read(bytes, value);
  return value;
}

}  // namespace wire
}  // namespace FAKENPU_ABI
}  // namespace fakenpu
