// Uploads a payload to a device in chunks, through a pinned staging buffer, and reads it back to verify it.
// This is ordinary ACL code: it knows nothing of fakenpu.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "acl/acl.h"

namespace {

constexpr int32_t kDevice = 0;
constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kChunks = 4;

void Check(aclError status, const std::string& what) {
  if (status != ACL_SUCCESS) throw std::runtime_error(what + " failed with " + std::to_string(status));
}

template <typename Action>
class OnExit {
 public:
  explicit OnExit(Action action) : action_(std::move(action)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { action_(); }

 private:
  Action action_;
};

void Upload(const std::vector<uint8_t>& payload, void* buffer) {
  aclrtStream stream = nullptr;
  Check(aclrtCreateStream(&stream), "creating a stream");
  const OnExit destroy_stream([&] { aclrtDestroyStream(stream); });
  void* staging = nullptr;
  Check(aclrtMallocHost(&staging, kChunkBytes), "allocating pinned memory");
  const OnExit free_staging([&] { aclrtFreeHost(staging); });

  for (size_t offset = 0; offset < payload.size(); offset += kChunkBytes) {
    std::memcpy(staging, &payload[offset], kChunkBytes);
    Check(aclrtMemcpyAsync(static_cast<uint8_t*>(buffer) + offset, kChunkBytes, staging, kChunkBytes,
                           ACL_MEMCPY_HOST_TO_DEVICE, stream),
          "uploading chunk " + std::to_string(offset / kChunkBytes + 1));
    Check(aclrtSynchronizeStream(stream), "waiting for the upload");  // The next chunk reuses the staging buffer.
  }
}

void Transfer() {
  Check(aclInit(nullptr), "initialising ACL");
  const OnExit finalize([] { aclFinalize(); });
  Check(aclrtSetDevice(kDevice), "selecting the device");
  const OnExit reset_device([] { aclrtResetDevice(kDevice); });

  std::vector<uint8_t> payload(kChunks * kChunkBytes);
  for (size_t index = 0; index < payload.size(); ++index) payload[index] = index % 251;
  void* buffer = nullptr;
  Check(aclrtMalloc(&buffer, payload.size(), ACL_MEM_MALLOC_HUGE_FIRST), "allocating device memory");
  const OnExit free_buffer([&] { aclrtFree(buffer); });
  Upload(payload, buffer);

  std::vector<uint8_t> copy(payload.size());
  Check(aclrtMemcpy(copy.data(), copy.size(), buffer, copy.size(), ACL_MEMCPY_DEVICE_TO_HOST), "reading back");
  if (copy != payload) throw std::runtime_error("the data came back changed");
  std::printf("%zu bytes went to the %s and back intact\n", payload.size(), aclrtGetSocName());
}

}  // namespace

int main() try {
  Transfer();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "transfer: %s\n", error.what());
  return 1;
}
