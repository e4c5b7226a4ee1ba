// Finds, by one binary search, the few of many ranges that may hold a key.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "stubs/catalog/api.h"

namespace fakenpu {

template <typename Key, typename Item>
class RangeIndex {
 public:
  struct Range {
    Key begin;
    std::optional<Key> end;  // Past the last key, if there is such a one.
    Item item;
  };

  RangeIndex() = default;

  explicit RangeIndex(const std::vector<Range>& ranges) : bounds_(BoundsOf(ranges)) {
    // Ranges that overlap would take memory by the square of their number, so the pieces are made coarser.
    while (bounds_.size() > 2 && SizeFor(ranges) > kMostPiecesPerRange * ranges.size()) DropEveryOtherBound();
    items_.resize(bounds_.size() + 1);
    for (const Range& range : ranges) {
      for (size_t piece = PieceOf(range.begin), end = PieceAfter(range); piece < end; ++piece) {
        if (items_[piece].empty() || items_[piece].back() != range.item) items_[piece].push_back(range.item);
      }
    }
  }

  // Where ranges begin or end. The more there are, the more an index tells apart.
  static std::vector<Key> BoundsOf(const std::vector<Range>& ranges) {
    std::vector<Key> bounds;
    for (const Range& range : ranges) {
      bounds.push_back(range.begin);
      if (range.end) bounds.push_back(*range.end);
    }
    std::sort(bounds.begin(), bounds.end());
    bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
    return bounds;
  }

  bool empty() const { return bounds_.empty(); }

  // In the order in which they were given: the items of all ranges that hold the key, and perhaps of some near it.
  template <typename Sought>
  catalog::Span<Item> Near(const Sought& key) const {
    const std::vector<Item>& items = items_[PieceOf(key)];
    return {items.data(), items.size()};
  }

 private:
  static constexpr size_t kMostPiecesPerRange = 64;

  template <typename Sought>
  size_t PieceOf(const Sought& key) const {
    return std::upper_bound(bounds_.begin(), bounds_.end(), key) - bounds_.begin();
  }

  size_t PieceAfter(const Range& range) const {
    return 1 + (range.end ? std::lower_bound(bounds_.begin(), bounds_.end(), *range.end) - bounds_.begin()
                          : bounds_.size());
  }

  size_t SizeFor(const std::vector<Range>& ranges) const {
    size_t size = 0;
    for (const Range& range : ranges) size += PieceAfter(range) - PieceOf(range.begin);
    return size;
  }

  // The first and the last stay, so that a key outside all ranges still finds nothing.
  void DropEveryOtherBound() {
    std::vector<Key> kept;
    for (size_t index = 0; index + 1 < bounds_.size(); index += 2) kept.push_back(bounds_[index]);
    kept.push_back(bounds_.back());
    bounds_ = std::move(kept);
  }

  std::vector<Key> bounds_;
  std::vector<std::vector<Item>> items_;  // For each piece: before the first bound, and from each to the next.
};

}  // namespace fakenpu
