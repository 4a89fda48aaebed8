#include "host/io/clean/observation.hpp"

#include <algorithm>
#include <cmath>

namespace calotype::io {
namespace {

/// The length on the sky of a step along x (0) or y (1), in radians.
double step_of(const fits::Wcs& wcs, int axis) {
  return std::hypot(wcs.matrix()[0][axis], wcs.matrix()[1][axis]);
}

std::string pixel_text(const fits::Wcs& wcs) {
  constexpr double scale = arcseconds_per_degree / fits::radians_per_degree;
  return fmt::format("{:.5g} x {:.5g} arcsec", scale * step_of(wcs, 0), scale * step_of(wcs, 1));
}

}  // namespace

Observation::Observation(const ObservationSource& source, ThreadPool& threads)
    : source_(source),
      dirty_(source.dirty, threads),
      psf_(source.psf, threads),
      wcs_(fits::Wcs::of(dirty_.cards())),
      mask_(open_on_grid(source.mask, "mask", threads)),
      model_(open_on_grid(source.model, "model", threads)),
      noise_(open_on_grid(source.noise, "noise map", threads)) {
  check_planes(psf_, "PSF");
  check_pixel_scale(psf_, "PSF");
  for (const auto& [x0, y0, x1, y1] : source.boxes) {
    if (x0 >= dirty_.width() || y0 >= dirty_.height()) {
      dirty_.refuse("the box {},{},{},{} lies outside its {} x {} pixels", x0, y0, x1, y1,
                    dirty_.width(), dirty_.height());
    }
  }
  if (source.beam && !wcs_) {
    dirty_.refuse("--beam is in arcsec, but the header does not say how large a pixel is");
  }
  one_beam_ = find_one_beam(threads);
}

void Observation::check_planes(const Cube& cube, std::string_view role) const {
  const auto check = [&](std::int64_t own, std::int64_t wanted, std::string_view what) {
    if (own == 1 || own == wanted) return;
    cube.refuse("the {} has {} {} and the dirty image {}; it needs one, or as many", role, own,
                what, wanted);
  };
  check(cube.channels(), dirty_.channels(), "channels");
  check(cube.stokes(), dirty_.stokes(), "Stokes planes");

  // The frequencies themselves may differ with the frame of rest.
  for (std::int64_t channel = 1; channel < cube.channels(); ++channel) {
    const auto step = [&](const Cube& of) {
      return of.frequency(channel).value_or(NAN) - of.frequency(channel - 1).value_or(NAN);
    };
    if (step(cube) * step(dirty_) < 0) {
      cube.refuse(
          "the {}'s channels {} and {} are in the other order of frequency than the dirty image's",
          role, channel - 1, channel);
    }
  }
}

void Observation::check_pixel_scale(const Cube& cube, std::string_view role) const {
  const std::optional<fits::Wcs> own = fits::Wcs::of(cube.cards());
  if (!own || !wcs_) return;
  for (const int axis : {0, 1}) {
    const double tolerance = 1e-3 * step_of(*wcs_, axis);
    if (std::abs(step_of(*own, axis) - step_of(*wcs_, axis)) > tolerance) {
      cube.refuse("the {} is on another pixel scale: its pixels are {}, and the dirty image's {}",
                  role, pixel_text(*own), pixel_text(*wcs_));
    }
    if (std::hypot(own->matrix()[0][axis] - wcs_->matrix()[0][axis],
                   own->matrix()[1][axis] - wcs_->matrix()[1][axis]) > 2 * tolerance) {
      cube.refuse("by their WCS, the {} is turned or mirrored against the dirty image", role);
    }
  }
}

std::optional<Cube> Observation::open_on_grid(const ObservationSource::Files& files,
                                              std::string_view role, ThreadPool& threads) const {
  if (files.empty()) return {};
  Cube cube(files, threads);
  if (cube.width() != dirty_.width() || cube.height() != dirty_.height()) {
    cube.refuse("the {} has {} x {} pixels, and the dirty image {} x {}", role, cube.width(),
                cube.height(), dirty_.width(), dirty_.height());
  }
  check_planes(cube, role);
  check_pixel_scale(cube, role);
  return cube;
}

Array Observation::with_boxes(const Array& mask) const {
  if (source_.boxes.empty()) return mask;
  Array both(DType::f32, {dirty_.height(), dirty_.width()});
  if (mask.empty()) {
    std::ranges::fill(both.span<float>(), 0.0F);
  } else {
    std::ranges::copy(mask.span<float>(), both.pointer<float>());
  }
  for (const auto& [x0, y0, x1, y1] : source_.boxes) {
    for (std::int64_t y = y0; y <= std::min(y1, both.rows() - 1); ++y) {
      std::fill_n(&both.at<float>(y, x0), std::min(x1, both.columns() - 1) - x0 + 1, 1.0F);
    }
  }
  return both;
}

std::optional<SkyBeam> Observation::stated_beam(std::int64_t plane) const {
  if (source_.beam || source_.fit_beam) return source_.beam;
  const PlaneIndex index = dirty_.index_of(plane);
  const std::optional<SkyBeam> beam = psf_.stated_beam(index);
  return beam ? beam : dirty_.stated_beam(index);
}

std::optional<Beam> Observation::known_beam(std::int64_t plane) const {
  const std::optional<SkyBeam> beam = stated_beam(plane);
  return beam && wcs_ ? std::optional(in_pixels(*beam, *wcs_)) : std::nullopt;
}

std::optional<Beam> Observation::find_one_beam(ThreadPool& threads) const {
  const auto beam_of = [&](std::int64_t plane) {
    const std::optional<Beam> known = known_beam(plane);
    return known ? *known : fit_beam(psf_.read(dirty_.index_of(plane), threads));
  };
  bool alike = psf_.planes() == 1 || known_beam(0).has_value();
  for (std::int64_t plane = 1; plane < dirty_.planes(); ++plane) {
    alike &= stated_beam(plane) == stated_beam(0);
  }
  if (alike) return beam_of(0);
  if (!source_.common_beam) return {};
  std::vector<Beam> beams(dirty_.planes());
  threads.parallel_for(dirty_.planes(), [&](std::int64_t plane, int) {
    try {
      beams[plane] = beam_of(plane);
    } catch (const Error& error) {
      // The plane is left out here, and named when its turn comes.
      if (error.kind() != Error::Kind::invalid_input) throw;
    }
  });
  return common_beam(beams);
}

PlaneData Observation::read(std::int64_t plane, ThreadPool& threads) const {
  const PlaneIndex index = dirty_.index_of(plane);
  const auto from = [&](const std::optional<Cube>& cube) {
    return cube ? cube->read(index, threads) : Array();
  };
  return {.dirty = dirty_.read(index, threads),
          .psf = psf_.read(index, threads),
          .mask = with_boxes(from(mask_)),
          .model = from(model_),
          .noise = from(noise_),
          .beam = one_beam_ && !one_beam_->empty() ? one_beam_ : known_beam(plane)};
}

}  // namespace calotype::io
