#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "host/io/clean/cube.hpp"

namespace calotype::io {

/// Both corners belong to it.
struct PixelBox {
  std::int64_t x0;
  std::int64_t y0;
  std::int64_t x1;
  std::int64_t y1;
};

struct ObservationSource {
  /// One file, or one for each channel. The last three may be empty.
  using Files = std::vector<std::filesystem::path>;
  Files dirty = {};
  Files psf = {};
  Files mask = {};
  Files model = {};
  Files noise = {};
  std::vector<PixelBox> boxes = {};  ///< They add to the mask.

  std::optional<SkyBeam> beam = {};
  bool fit_beam = false;  ///< Ignores the beams that headers state.
  bool common_beam = false;
};

/// What CleanInput views.
struct PlaneData {
  Array dirty;
  Array psf;
  Array mask;
  Array model;
  Array noise;
  std::optional<Beam> beam;

  CleanInput input() const { return {dirty, psf, mask, model, noise, beam}; }
};

/// A dirty image and all that goes with it, checked against each other and read plane by plane.
class Observation {
 public:
  Observation(const ObservationSource& source, ThreadPool& threads);

  const Cube& dirty() const { return dirty_; }
  const std::optional<fits::Wcs>& wcs() const { return wcs_; }
  /// The restoring beam, if all planes have the same.
  const std::optional<Beam>& one_beam() const { return one_beam_; }

  /// Several threads may call it.
  PlaneData read(std::int64_t plane, ThreadPool& threads) const;

 private:
  void check_planes(const Cube& cube, std::string_view role) const;
  void check_pixel_scale(const Cube& cube, std::string_view role) const;
  std::optional<Cube> open_on_grid(const ObservationSource::Files& files, std::string_view role,
                                   ThreadPool& threads) const;
  Array with_boxes(const Array& mask) const;
  std::optional<SkyBeam> stated_beam(std::int64_t plane) const;
  std::optional<Beam> known_beam(std::int64_t plane) const;
  std::optional<Beam> find_one_beam(ThreadPool& threads) const;

  ObservationSource source_;
  Cube dirty_;
  Cube psf_;
  std::optional<fits::Wcs> wcs_;
  std::optional<Cube> mask_;
  std::optional<Cube> model_;
  std::optional<Cube> noise_;
  std::optional<Beam> one_beam_;
};

}  // namespace calotype::io
