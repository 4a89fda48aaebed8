// Lays sectors out for the Levenberg-Marquardt solver, and runs it.
#pragma once

#include <optional>

#include "host/dic/images.hpp"
#include "host/dic/sectors.hpp"

namespace calotype::dic {

class SectorFitter {
 public:
  /// Motions are about `centres`. A sector may be empty.
  SectorFitter(Engine& engine, const TrackOptions& options, std::vector<Sector> sectors,
               const std::vector<Point2>& centres);

  const std::vector<Sector>& sectors() const { return sectors_; }

  /// Sectors without a guess are skipped. Without `coarse` only the finest level is used.
  std::vector<SectorFit> run(Pyramid& reference, Pyramid& frame,
                             const std::vector<std::optional<Motion>>& guesses, bool coarse) const;

 private:
  void solve(const SectorJob& job) const;
  TrackStatus status_of(int sector, const SectorFit& fit, const Plane& frame) const;

  Engine* engine_;
  const TrackOptions* options_;
  std::vector<Sector> sectors_;
  std::vector<SectorShape> shapes_;
  Array spans_;
  Array pieces_;
  Array device_shapes_;
  int top_level_;
};

}  // namespace calotype::dic
