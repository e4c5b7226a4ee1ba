// Copies and fills, at once or as tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stubs/device/stream.h"
#include "stubs/device/watcher.h"

namespace fakenpu::device {

// `rows` pieces of `width` bytes.
struct Copy {
  void* to;
  const void* from;
  size_t width;
  size_t rows = 1;
  size_t to_pitch = 0;
  size_t from_pitch = 0;
};

// What the pointers make it.
Direction DirectionOf(const Copy& copy);

// Tells the checks if the program has named another.
void CheckDirection(Machine& machine, const Copy& copy, Direction named);

// The direction that the runtime goes on with: the real one, except that it takes the program's word for pageable
// memory as far as it can. Refuses the call where it cannot.
Direction ReviseDirection(const Copy& copy, Direction named);

bool InvolvesPageable(const Copy& copy);

// These report a bad range and refuse the call, and take up what the call's rule asks of its data or task.
void CopyNow(Machine& machine, const std::vector<Copy>& copies);
void CopyNow(Machine& machine, const Copy& copy);
void CopyLater(Stream& stream, const std::vector<Copy>& copies);

// As the runtime copies pageable memory for an asynchronous call: it waits for the stream, then copies at once.
void CopyAfterWaiting(Stream& stream, const std::vector<Copy>& copies);

// Copies the host's bytes now, and delivers them in stream order.
void CopyLaterFromSnapshot(Stream& stream, const Copy& copy);

// The copy's pointers point at device words. When the task runs it copies between the addresses in those, plus offsets.
void CopyIndirectLater(Stream& stream, const Copy& copy, size_t to_offset, size_t from_offset);

void FillNow(Machine& machine, void* to, size_t size, uint8_t value);
void FillLater(Stream& stream, void* to, size_t size, uint8_t value);

// `size` is in bytes, and a multiple of 4.
void FillWordsNow(Machine& machine, void* to, size_t size, uint32_t word);
void FillWordsLater(Stream& stream, void* to, size_t size, uint32_t word);

// Lets go of the model's lock for a long copy.
void MoveBytes(const Range& to, const Range& from);

}  // namespace fakenpu::device
