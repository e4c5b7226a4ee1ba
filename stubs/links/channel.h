// The way from one rank to another, in the machine's shared memory. Messages pass one at a time, through a ring that is
// small enough to stay in cache. Each field has one writer, and makes sense whenever that one is killed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "stubs/device/sharing.h"

namespace fakenpu::links {

// Collectives are matched with each other in the order of their queueing, and so, apart from them, are transfers.
enum class Lane : uint8_t { kTransfers, kCollectives };
inline constexpr size_t kLanes = 2;

struct Channel {
  static constexpr size_t kPiece = 256 << 10;
  static constexpr size_t kRing = 4 * kPiece;
  static constexpr size_t kBetweenCalls = kRing / 2;  // Waking the peer costs as much as copying a piece.

  // The sender's.
  alignas(64) std::atomic<uint64_t> offered;  // Messages that it has described.
  std::atomic<uint64_t> retired;              // Those that it has seen finished.
  std::atomic<uint64_t> written;              // Bytes, of the latest.
  uint64_t size;
  uint32_t function;
  std::array<char, 96> terms;
  device::SharedPast senders_past;

  // The receiver's, though the sender clears `taken` between messages.
  alignas(64) std::atomic<uint64_t> finished;
  std::atomic<uint64_t> taken;
  device::SharedPast receivers_past;

  alignas(4096) std::array<char, kRing> ring;
};

}  // namespace fakenpu::links
