#pragma once

#include <memory>

#include "calotype/edges.hpp"

#include "runtime/engine.hpp"

namespace calotype::edges {

struct FoundEdgels {
  Array edgels;
  Array curvature_shifts;  ///< Only when contours will average them.
  Array maps;              ///< (map, v, u); only on request.
};

/// From pixels to edgels, band by band: convert, smooth, suppress, collect.
class EdgelFinder {
 public:
  static std::unique_ptr<EdgelFinder> make(Engine& engine, const EdgeOptions& options);
  /// With arithmetic and results in that type, whatever the options' precision.
  static std::unique_ptr<EdgelFinder> make_in(DType real, Engine& engine,
                                              const EdgeOptions& options);

  virtual ~EdgelFinder() = default;

  /// The views and the results are on the engine's device. `orientation` may be empty.
  virtual FoundEdgels run(const View& image, const View& orientation, const Progress& progress) = 0;
};

}  // namespace calotype::edges
