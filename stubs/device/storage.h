// The bytes behind an allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "stubs/core/commons.h"

namespace fakenpu::device {

// What fresh memory holds: not zeros, which would hide a missing copy or memset.
inline constexpr uint8_t kFreshByte = 0xcd;

class Storage {
 public:
  // Bytes that only we can reach. A chunk that holds one value throughout, as a fresh one does, costs no memory.
  // Refuses the call if the host has no room.
  explicit Storage(size_t size);

  // Bytes that the program, or another process, reaches too. `keep` owns them, if anything does.
  Storage(char* data, size_t size, std::shared_ptr<void> keep = nullptr)
      : data_(data), size_(size), keep_(std::move(keep)) {}

  // Part of what another process has shared.
  Storage(std::shared_ptr<Segment> segment, size_t offset, size_t size);

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  size_t size() const { return size_; }

  // Moves the bytes to where other processes can reach them, if they are not there yet. They must be ours, and start a
  // page if the program can see them.
  void Share(Commons& commons);
  const std::shared_ptr<Segment>& segment() const { return segment_; }
  size_t segment_offset() const { return segment_offset_; }

  // Copies that are under way with the model unlocked.
  int unlocked_copies = 0;

  // The bytes in a row, valid for as long as the storage is.
  char* Bytes(size_t offset, size_t size);

  // The same, for a caller that will write every one of them.
  char* BytesToOverwrite(size_t offset, size_t size);

  void Fill(size_t offset, size_t size, uint8_t value);

  // Up to `size` bytes from `offset` that either all have one value, and are not in memory, or are all in memory.
  struct Run {
    size_t size;
    std::optional<uint8_t> value;
  };
  Run RunAt(size_t offset, size_t size) const;

 private:
  char* Materialize(size_t offset, size_t size, bool overwritten);

  char* data_;
  size_t size_;
  std::shared_ptr<void> keep_;
  std::shared_ptr<Segment> segment_;
  size_t segment_offset_ = 0;
  std::u16string chunks_;  // For each, its one value or kInMemory; a string, since short ones need no allocation.
};

}  // namespace fakenpu::device
