#include "host/clean/responses.hpp"

#include <fmt/core.h>

#include <cmath>

namespace calotype::clean {
namespace {

CrossTerm term_of(const View& plane, Point centre, int shift) {
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  return {plane.pointer<float>(),
          narrow(plane.columns()),
          narrow(plane.rows()),
          narrow(plane.strides()[0]),
          narrow(centre.x),
          narrow(centre.y),
          shift};
}

Point middle_of(const View& plane) { return {plane.columns() / 2, plane.rows() / 2}; }

}  // namespace

Responses::Responses(Stages& stages, const CleanOptions& options, const ScaleBank& bank,
                     std::span<const Psf> psfs, double beam, bool by_chi_square,
                     std::vector<std::string>& warnings) {
  const std::vector<Scale>& scales = bank.scales();
  const std::size_t count = scales.size();
  const Size grid = bank.grid();
  std::vector<CrossTerm> table(psfs.size() * count * count);
  std::vector<Array> couplings(psfs.size() * count);
  for (std::size_t channel = 0; channel < psfs.size(); ++channel) {
    const Psf& psf = psfs[channel];
    const Point corner{psf.centre.x - grid.width / 2, psf.centre.y - grid.height / 2};
    const Array spectrum = bank.has_extended() ? stages.spectrum(psf.plane, corner, grid) : Array();
    const auto convolved = [&](const View& base, int scale, int shift) {
      Array plane = stages.plane(grid.coarsened(shift));
      bank.convolve(base, bank.spectrum(scale), plane);
      return plane;
    };
    for (int t = 0; t < bank.count(); ++t) {
      const bool point = scales[t].is_point();
      const Array blurred =
          point ? spectrum : stages.product(spectrum, bank.spectrum(t), bank.band(t));
      for (int s = 0; s <= t; ++s) {
        const int shift = std::min(scales[s].shift, scales[t].shift);
        CrossTerm term = term_of(psf.plane, psf.centre, 0);
        if (!point || !scales[s].is_point()) {
          planes.push_back(scales[s].is_point() ? convolved(spectrum, t, shift)
                                                : convolved(blurred, s, shift));
          term = term_of(planes.back(), middle_of(planes.back()), shift);
        }
        table[(channel * count + s) * count + t] = table[(channel * count + t) * count + s] = term;
      }
      if (point) continue;
      const Array response =
          by_chi_square ? planes.back() : convolved(spectrum, t, scales[t].shift);
      couplings[channel * count + t] =
          stages.engine().queue_copy_to_host(window(response, middle_of(response), {1, 1}));
    }
  }
  stages.engine().synchronize();

  std::vector<float> loop_gains(couplings.size());
  for (std::size_t s = 0; s < count; ++s) {
    double mean = 0;
    bool seen = true;
    for (std::size_t at = s; at < couplings.size(); at += count) {
      const double coupling = couplings[at].empty() ? 1 : couplings[at].at<float>(0);
      seen = seen && coupling > 1e-6;
      mean += coupling / static_cast<double>(psfs.size());
      loop_gains[at] = static_cast<float>(options.gain / coupling);
    }
    const double size = scales[s].size;
    double bias = size > 0 ? std::pow(options.scale_bias, -std::log2(size / (2 * beam))) : 1;
    if (by_chi_square) {
      const double share = size > 0 ? size / std::ranges::max(scales, {}, &Scale::size).size : 0;
      bias = std::sqrt((1 - options.small_scale_bias * share) / mean);
    }
    biases.push_back(seen ? static_cast<float>(bias) : 0);
    if (!seen)
      warnings.push_back(fmt::format("The PSF does not see scale {}, which was dropped.", size));
  }
  terms = stages.upload(table);
  gains = stages.upload(loop_gains);
}

}  // namespace calotype::clean
