#pragma once

#include <cstdint>

#include "host/convolve/region.hpp"

namespace calotype::convolve {

/// The planes of a run.
struct PlaneSet {
  bool image = false;
  bool variance = false;
  int mask_bits = 0;     ///< 0 without a mask.
  bool aligned = false;  ///< As PerPixelVariant::aligned asks.

  bool operator==(const PlaneSet&) const = default;
};

/// One strategy, planned for one kernel field. A region is cut into panels, so that no table
/// outgrows its budget, and each panel into tiles, which threads take.
class Method {
 public:
  struct Size {
    std::int64_t width;
    std::int64_t height;
  };
  static constexpr std::int64_t table_budget = std::int64_t{32} << 20;

  virtual ~Method() = default;

  virtual Size largest_panel() const = 0;
  virtual Size largest_tile() const = 0;
  /// Tiles start a multiple of this below the top of their panel.
  virtual int row_step() const { return 1; }
  virtual bool spreads_mask() const { return false; }

  /// Makes the tables of a panel.
  virtual void prepare(const Region& panel) = 0;
  /// `source` starts at the first tap of the tile's first pixel. Several threads may call at once.
  virtual void apply(const Frame& source, const Frame& tile, std::uint32_t copied) const = 0;
};

}  // namespace calotype::convolve
