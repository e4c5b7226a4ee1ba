#include "stubs/links/collectives.h"

namespace fakenpu::links {

using device::Range;

Blocks Split(const Range& range, size_t element_size, uint32_t ranks) {
  const auto start = [&](uint32_t rank) { return range.size / element_size * rank / ranks * element_size; };
  Blocks blocks;
  for (uint32_t rank = 0; rank < ranks; ++rank)
    blocks.push_back(range.Part(start(rank), start(rank + 1) - start(rank)));
  return blocks;
}

Blocks Collectives::All(const Range& range) const {
  Blocks blocks(size_, range);
  return blocks;
}

Blocks Collectives::Only(uint32_t rank, const Range& range) const {
  Blocks blocks(size_);
  blocks[rank] = range;
  return blocks;
}

Round Collectives::Exchange(const Blocks& from, const Blocks& to, Combine combine) const {
  Round round{{}, from[rank_], to[rank_], combine};
  for (uint32_t peer = 0; peer < size_; ++peer) {
    if (peer == rank_) continue;
    round.messages.push_back({peer, true, from[peer], terms_});
    round.messages.push_back({peer, false, to[peer], terms_});
  }
  Demand(round.own_from.size == round.own_to.size, Error::kInvalid,
         "what the rank sends to itself and what it expects from itself differ in size");
  return round;
}

Operation Collectives::AllToAll(const Blocks& from, const Blocks& to) const {
  return {Lane::kCollectives, {Exchange(from, to)}};
}

Operation Collectives::Barrier() const { return AllToAll(All({}), All({})); }

Operation Collectives::Broadcast(const Range& bytes, uint32_t root) const {
  if (rank_ != root) return AllToAll(All({}), Only(root, bytes));
  Blocks from = All(bytes);
  from[root] = {};
  return AllToAll(from, All({}));
}

Operation Collectives::Scatter(const Blocks& from, const Range& to, uint32_t root) const {
  return AllToAll(rank_ == root ? from : All({}), Only(root, to));
}

Operation Collectives::AllGather(const Range& from, const Blocks& to) const { return AllToAll(All(from), to); }

Operation Collectives::Reduce(const Range& from, const Range& to, uint32_t root, Combine combine) const {
  return {Lane::kCollectives, {Exchange(Only(root, from), All(rank_ == root ? to : Range()), combine)}};
}

Operation Collectives::ReduceScatter(const Blocks& from, const Range& to, Combine combine) const {
  return {Lane::kCollectives, {Exchange(from, All(to), combine)}};
}

// Each block is summed by one rank, so all get the same bits.
Operation Collectives::AllReduce(const Blocks& from, const Blocks& to, Combine combine) const {
  Operation operation = ReduceScatter(from, to[rank_], combine);
  Round& gather = operation.rounds.emplace_back(Exchange(All(to[rank_]), to));
  gather.own_from = gather.own_to = {};
  return operation;
}

}  // namespace fakenpu::links
