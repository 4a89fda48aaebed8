#include "host/convolve/subtraction/differencer.hpp"

#include <cmath>

#include "host/convolve/convolution.hpp"
#include "host/convolve/subtraction/kernel_fitter.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

Differencer::Differencer(Engine& engine, const Pair& pair, const KernelFit& fit,
                         const std::optional<Whitening>& whitening, const SubtractOptions& options,
                         bool keep_matched)
    : engine_(engine),
      pair_(pair),
      fit_(fit),
      whitening_(whitening),
      options_(options),
      covered_(grown(pair.convolved(fit.convolved_science).planes.region, -fit.kernel.left())
                   .intersect(pair.overlap)),
      difference_(allocate_like(engine, pair.science.planes.view(), pair.science.planes.region)),
      kernel_(engine, kernels::convolve_difference, name_of(difference_.mask.type())),
      zeros_(Plane::constant(engine, pair.overlap, 0)) {
  if (keep_matched) {
    matched_ = Plane::allocate(engine, difference_.region);
    fill_round(engine, *matched_, covered_, NAN);
  }
  if (whitening) {
    good_ = Plane::allocate(engine, grown(covered_, whitening->filter().left()));
    fill_round(engine, *good_, covered_, 0);
  }
}

void Differencer::subtract(const Progress& progress) {
  const Frame source = pair_.convolved(fit_.convolved_science).planes.view();
  const Plane leak = pair_.touched != 0 ? weigh_bad_pixels(source) : zeros_;
  std::vector<Pass> passes;
  if (matched_) passes.push_back(matching_pass());
  passes.push_back(subtracting_pass());
  for (Pass& pass : passes) pass.polynomials = engine_.copy_to_device(pass.surfaces.polynomials());

  const auto finish_band = [&](const Region& band) {
    for (const Pass& pass : passes) run(pass, leak, band);
    if (!good_) return;
    const Frame done = difference_.view().window(band);
    choose(engine_, done.mask, pair_.bad, zeros_[band], done.image, (*good_)[band]);
  };
  Convolution(engine_, fit_.kernel, false, Convolution::Use::once)
      .run(source, difference_.view().window(covered_), pair_.copied, {finish_band, progress});
  fill_border(engine_, {.region = difference_.region, .mask = pair_.science.planes.mask},
              difference_.view(), covered_, pair_.no_data);
}

void Differencer::decorrelate(const Progress& progress) {
  const Plane filtered = Plane::allocate(engine_, covered_);
  const auto finish_band = [&](const Region& band) {
    const Frame done = difference_.view().window(band);
    choose(engine_, done.mask, pair_.bad, done.image, filtered[band], done.image);
  };
  Convolution(engine_, whitening_->filter(), false, Convolution::Use::once)
      .run(good_->frame(), filtered.frame(), 0, {finish_band, progress});
}

Surfaces Differencer::with_background() const {
  Surfaces functions(covered_);
  functions.set(surfaces::background, fit_.background_terms.degree,
                [&](double x, double y) { return background_at(fit_, x, y); });
  return functions;
}

/// The matched frame is minus its difference from nothing, which keeps its variance and mask.
Differencer::Pass Differencer::matching_pass() const {
  const OwnedFrame nothing{zeros_.region, zeros_.pixels, zeros_.pixels,
                           constant_plane(engine_, {zeros_.region.height, zeros_.region.width},
                                          difference_.mask.type(), 0)};
  Pass pass{nothing, with_background(), 1, matched_->pixels};
  pass.surfaces.set(surfaces::divisor, 0, [](double, double) { return -1; });
  return pass;
}

Differencer::Pass Differencer::subtracting_pass() const {
  Pass pass{pair_.target(fit_.convolved_science).planes, with_background(), 1, difference_.image};
  const int degree = fit_.kernel.spatial.degree;
  if (fit_.convolved_science) {
    // Back to the science frame's sign and units.
    pass.surfaces.set(surfaces::divisor, options_.varying_flux ? degree : 0,
                      [&](double x, double y) { return -kernel_sum_at(fit_, x, y); });
  }
  if (whitening_) {
    pass.target_gain = static_cast<float>(whitening_->target_gain());
    pass.surfaces.set(surfaces::matched_gain, degree, [&](double x, double y) {
      return whitening_->matched_gain(fit_.kernel, x, y);
    });
  }
  return pass;
}

/// The share of the central kernel's absolute sum that lies on bad pixels.
Plane Differencer::weigh_bad_pixels(const Frame& source) const {
  const Region& region = source.region;
  const Plane is_bad = Plane::allocate(engine_, region);
  choose(engine_, source.mask, pair_.bad, Plane::constant(engine_, region, 1).pixels,
         Plane::constant(engine_, region, 0).pixels, is_bad.pixels);
  std::vector<double> taps =
      fit_.kernel.at(covered_.x + covered_.width / 2.0, covered_.y + covered_.height / 2.0);
  for (double& tap : taps) tap = std::abs(tap);
  Plane leak = Plane::allocate(engine_, covered_);
  Convolution(engine_, KernelModel::fixed(fit_.kernel.width, fit_.kernel.height, taps), true,
              Convolution::Use::once)
      .run(is_bad.frame(), leak.frame(), 0, {});
  return leak;
}

void Differencer::run(const Pass& pass, const Plane& leak, const Region& band) const {
  const auto placed = [&](const View& window) {
    return KernelBuffer(
        window, {static_cast<int>(band.x - covered_.x), static_cast<int>(band.y - covered_.y)});
  };
  const Frame target = pass.target.view().window(band);
  const Frame matched = difference_.view().window(band);
  const auto leak_limit = static_cast<float>(pair_.touched != 0 ? 1 - options_.good_fraction : 0);
  kernel_(placed(target.image), placed(target.variance), placed(target.mask), placed(matched.image),
          placed(matched.variance), placed(matched.mask), placed(leak[band]), leak_limit,
          KernelBuffer(pass.polynomials), pass.surfaces.x_scale(), pass.surfaces.y_scale(),
          pass.target_gain, std::max(pair_.science.blank_size(), pair_.reference.blank_size()),
          pair_.bad, pair_.touched, pair_.no_data,
          placed(difference_.region.window(pass.image, band)), placed(matched.variance),
          placed(matched.mask));
}

}  // namespace calotype::convolve
