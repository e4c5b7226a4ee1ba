#include "stubs/core/trace_buffer.h"

#include <fcntl.h>

#include <chrono>
#include <mutex>

#include "stubs/core/descriptor.h"

namespace fakenpu {

void TraceBuffer::Start(const std::string& path) {
  mutex_.Initialize();
  path.copy(path_.data(), path_.size() - 1);
  start_ns_ = Now();
}

int64_t TraceBuffer::Now() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count() - start_ns_;
}

void TraceBuffer::Write(std::string_view text, uint64_t offset) {
  if (!FileSizeIsAllowed(offset + text.size())) error_ = EFBIG;
  if (error_ != 0) return;
  const Descriptor file(open(path_.data(), O_WRONLY | O_CLOEXEC));
  if (file.get() < 0 || lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0 || !WriteAll(file.get(), text)) {
    error_ = errno;
  }
}

void TraceBuffer::Flush() {
  Write({held_.data(), end_ - written_}, written_);
  written_ = end_.load();
}

void TraceBuffer::Append(std::string_view lines, OpenLines* open, uint32_t open_size) {
  const std::lock_guard lock(mutex_);
  while (!lines.empty()) {
    if (end_ - written_ + lines.size() > held_.size()) Flush();
    const size_t copied = lines.copy(held_.data() + (end_ - written_), held_.size());
    lines.remove_prefix(copied);
    end_.store(end_ + copied, std::memory_order_release);
  }
  if (open != nullptr) open->size.store(open_size, std::memory_order_release);
}

void TraceBuffer::AppendOpen(OpenLines& open) {
  if (started() && open.size != 0) Append({open.text.data(), open.size}, &open, 0);
}

int TraceBuffer::Finish() {
  const std::lock_guard lock(mutex_);
  Flush();
  return error_;
}

}  // namespace fakenpu
