// From a subset's pattern and its match to a status.
#pragma once

#include "cuda/dic/matches.hpp"
#include "cuda/dic/subset_sums.hpp"

namespace calotype::dic {

/// Below this no match guides another.
inline constexpr float least_guiding_zncc = 0.7F;

struct Criteria {
  float tolerance;
  int iterations;
  float min_zncc;
  /// Of a match that stands on its own: see Texture::evidence.
  float least_evidence;
  float least_pixels;
  /// A point further off its pattern than this is only an extrapolation: see Texture::offset.
  float most_offset = __builtin_huge_valf();
  /// A match with more than this leaves pattern unexplained: see Texture::misfit.
  float most_misfit = __builtin_huge_valf();
  /// Of the squared gradient, for each pixel. More is not the pattern's, and excuses no residual.
  float most_energy = __builtin_huge_valf();
};

/// What a subset's own pixels say of it.
struct Texture {
  template <class T, int Order>
  CALOTYPE_SHARED explicit Texture(const PatternSums<T, Order>& sums)
      : pixels(sums.pixels()), squares(sums.squares()), spread(sums.spread()) {
    const float xx = sums.hessian(0, 0, 0, 0);
    energy = xx + sums.hessian(1, 0, 1, 0);
    const float skew = 2 * xx / energy - 1;
    const float shear = 2 * sums.hessian(0, 0, 1, 0) / energy;
    weakest = (1 - sqrt(skew * skew + shear * shear)) / 2;

    // Where in the subset the gradient lies: its mean place, and its covariance with a pixel's own.
    const auto moment = [&](int term, int other) {
      return (sums.hessian(0, term, 0, other) + sums.hessian(1, term, 1, other)) / energy;
    };
    const float x = moment(0, 1);
    const float y = moment(0, 2);
    const float wide = moment(1, 1) - x * x + 1.0F / 12;
    const float slant = moment(1, 2) - x * y;
    const float tall = moment(2, 2) - y * y + 1.0F / 12;
    const float determinant = wide * tall - slant * slant;
    area = min(pixels, 12 * sqrt(determinant));
    offset = sqrt((tall * x * x - 2 * slant * x * y + wide * y * y) / determinant);
  }

  /// The status if no start could change it, or else ok.
  CALOTYPE_SHARED DicStatus status(const Criteria& criteria) const {
    if (pixels < criteria.least_pixels) return DicStatus::masked;
    if (const bool varies = spread > 1e-6F * squares && energy > 0; !varies) return DicStatus::flat;
    if (weakest < 0.005F) return DicStatus::one_directional;
    return offset > criteria.most_offset ? DicStatus::flat : DicStatus::ok;
  }

  /// White noise has 1.8 times as much gradient as variance; speckles of 3 pixels have under 1.
  CALOTYPE_SHARED bool looks_like_noise() const { return energy > 1.5F * spread; }

  /// Whether noise as large as the residual would account for the gradient in one direction.
  CALOTYPE_SHARED bool slides(float zncc) const {
    return weakest < 0.1F && weakest * energy < 1.8F * (1 - zncc) * spread;
  }

  /// Minus the log of the chance that unrelated patterns correlate so well: (1 - zncc^2)^(n / 2),
  /// with n the number of independent speckles less the fitted parameters. A very close match
  /// also needs their faint fine detail to agree, which raises n.
  CALOTYPE_SHARED float evidence(float zncc, int unknowns) const {
    const float speckles = area * min(energy / (6.3F * spread), 0.25F);
    const float depth = -::logf(max(1 - zncc * zncc, 1e-7F));
    return 0.5F * max(speckles * max(depth / 3, 1.0F) - unknowns - 2, 2.0F) * depth;
  }

  /// The square of the misalignment, in pixels, that would leave the same residual. A crack, or
  /// glare that stays still, raises it far more than it lowers the ZNCC.
  CALOTYPE_SHARED float misfit(float zncc, const Criteria& criteria) const {
    return 4 * (1 - zncc) * spread / min(energy, criteria.most_energy * pixels);
  }

  /// The status of a subset that found no match.
  CALOTYPE_SHARED DicStatus unmatched() const {
    return looks_like_noise() ? DicStatus::flat : DicStatus::low_correlation;
  }

  float pixels;
  float squares;
  float spread;
  /// The sum of the squared gradient, and the share of it in the weakest direction.
  float energy;
  float weakest;
  /// Of the part that has a pattern; and how many of its standard deviations it is off the centre.
  float area;
  float offset;
};

/// Where a solver ended.
struct Attempt {
  float zncc;
  float sigma;  ///< The larger of the two.
  bool converged;
  bool inside;
  /// A larger subset vouches for the start, and this stayed near it.
  bool as_expected;
};

struct Verdict {
  DicStatus status;
  bool trusted;
};

CALOTYPE_SHARED Verdict judge(const Texture& texture, const Attempt& attempt, int unknowns,
                              const Criteria& criteria) {
  constexpr float most_sigma = 0.25F;
  const float zncc = attempt.zncc;
  if (!(zncc >= min(least_guiding_zncc, criteria.min_zncc))) return {texture.unmatched(), false};
  if (!attempt.inside) return {DicStatus::outside, false};
  if (texture.slides(zncc)) return {DicStatus::one_directional, false};
  if (!(attempt.sigma < most_sigma)) return {DicStatus::flat, false};
  if (!attempt.converged) {
    return {zncc < criteria.min_zncc ? DicStatus::low_correlation : DicStatus::not_converged,
            false};
  }
  if (texture.misfit(zncc, criteria) > criteria.most_misfit)
    return {DicStatus::low_correlation, false};
  const bool trusted = texture.evidence(zncc, unknowns) >= criteria.least_evidence;
  const bool valid = zncc >= criteria.min_zncc && (trusted || attempt.as_expected);
  return {valid ? DicStatus::ok : DicStatus::low_correlation, trusted};
}

}  // namespace calotype::dic
