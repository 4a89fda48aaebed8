#pragma once

#include "cuda/dic/matches.hpp"
#include "generators/dic/layout.hpp"
#include "host/common/planes.hpp"
#include "host/common/transfers.hpp"

namespace calotype::dic {

/// The memory of some Matches, in one block. Copies share it.
class MatchTable {
 public:
  MatchTable() = default;
  /// Uninitialised, on the engine's device.
  MatchTable(Engine& engine, int count, int order)
      : stride_(stride_for(count)), terms_(terms_of(order)) {
    bytes_ = engine.allocate(DType::u8, {stride_ * (columns() + 1) * 4});
  }

  /// An odd number of cache lines, or columns would compete for a few sets of the cache.
  static std::int64_t stride_for(int count) {
    return round_up(count, 2 * widest_vector) + widest_vector;
  }

  Matches matches() const {
    auto* const values = static_cast<float*>(bytes_.data());
    auto* const round = reinterpret_cast<std::uint16_t*>(values + columns() * stride_);
    auto* const status = reinterpret_cast<DicStatus*>(round + stride_);
    return {values, status, reinterpret_cast<Work*>(status + stride_), round, stride_, terms_};
  }

  /// A copy, once the queued work is done.
  MatchTable download(Engine& engine) const {
    MatchTable copy = *this;
    copy.bytes_ = host_copy(engine, bytes_);
    return copy;
  }

  MatchTable upload(Engine& engine) const {
    MatchTable copy = *this;
    copy.bytes_ = engine.copy_to_device(bytes_);
    return copy;
  }

 private:
  int columns() const { return Matches::warps + 4 * terms_; }

  Array bytes_;
  std::int64_t stride_ = 0;
  int terms_ = 0;
};

}  // namespace calotype::dic
