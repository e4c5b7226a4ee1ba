// The collectives, as one rank's messages. In the first round of each, every rank has a message, if only an empty one,
// for every other: so any disagreement is seen, and none finishes before all have begun.
#pragma once

#include <string>
#include <vector>

#include "stubs/links/operation.h"

namespace fakenpu::links {

// A range for each rank.
using Blocks = std::vector<device::Range>;

// As nearly equal as whole elements allow.
Blocks Split(const device::Range& range, size_t element_size, uint32_t ranks);

class Collectives {
 public:
  // `terms` are what all ranks must agree on, as in " of 4 fp32".
  Collectives(const Communicator& communicator, std::string terms)
      : size_(communicator.size), rank_(communicator.rank), terms_(std::move(terms)) {}

  Operation Barrier() const;
  Operation Broadcast(const device::Range& bytes, uint32_t root) const;
  Operation Scatter(const Blocks& from, const device::Range& to, uint32_t root) const;
  Operation AllGather(const device::Range& from, const Blocks& to) const;
  Operation AllToAll(const Blocks& from, const Blocks& to) const;
  Operation Reduce(const device::Range& from, const device::Range& to, uint32_t root, Combine combine) const;
  Operation ReduceScatter(const Blocks& from, const device::Range& to, Combine combine) const;
  Operation AllReduce(const Blocks& from, const Blocks& to, Combine combine) const;

 private:
  Blocks All(const device::Range& range) const;
  Blocks Only(uint32_t rank, const device::Range& range) const;
  Round Exchange(const Blocks& from, const Blocks& to, Combine combine = nullptr) const;

  uint32_t size_;
  uint32_t rank_;
  std::string terms_;
};

}  // namespace fakenpu::links
