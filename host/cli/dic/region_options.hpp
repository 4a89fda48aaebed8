// Where `dic` measures.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "calotype/dic.hpp"

#include "host/cli/dic/series.hpp"
#include "host/cli/dic/shapes.hpp"

namespace calotype::cli {

/// The decoded reference with its region: all that begins a series.
struct Specimen {
  Array reference;
  Array mask;
  Array points;
  std::string name;  ///< The reference and the region's sources, for messages.

  void start(Correlator& correlator) const;
};

class RegionOptions {
 public:
  void declare(Parser& parser);
  /// Refuses a shape that is spelt wrongly.
  void check() const;

  bool lists_points() const { return !points_.empty(); }
  std::vector<std::filesystem::path> files() const;
  /// "mask m.png", "hole-annulus 9,9,0,4" and so on.
  std::vector<std::string> texts() const;
  Specimen read(const SeriesFrame& reference) const;

 private:
  std::string mask_;
  std::string points_;
  ShapeOptions shapes_;
  ShapeOptions holes_{"hole-"};
};

}  // namespace calotype::cli
