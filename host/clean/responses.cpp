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
                     std::vector<std::string>& warnings)
    : stages_(&stages), bank_(&bank), count_(bank.count()), table_(psfs.size() * count_ * count_) {
  const std::vector<Scale>& scales = bank.scales();
  const std::size_t count = scales.size();
  const Size grid = bank.grid();
  std::vector<Array> couplings(psfs.size() * count);
  for (int channel = 0; channel < std::ssize(psfs); ++channel) {
    const Psf& psf = psfs[channel];
    const Point corner{psf.centre.x - grid.width / 2, psf.centre.y - grid.height / 2};
    spectra_.push_back(bank.has_extended() ? stages.spectrum(psf.plane, corner, grid) : Array());
    for (int t = 0; t < count_; ++t) {
      if (scales[t].is_point()) {
        for (int s = 0; s <= t; ++s) {
          if (scales[s].is_point())
            term(channel, s, t) = term(channel, t, s) = term_of(psf.plane, psf.centre, 0);
        }
        continue;
      }
      if (by_chi_square) complete(channel, t, std::array{t});
      const Array response =
          by_chi_square ? planes_.back() : convolved(spectra_[channel], t, scales[t].shift);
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
    biases_.push_back(seen ? static_cast<float>(bias) : 0);
    if (!seen)
      warnings.push_back(fmt::format("The PSF does not see scale {}, which was dropped.", size));
  }
  gains_ = stages.upload(loop_gains);
}

const CrossTerm* Responses::terms_for(std::span<const Segment> segments) {
  std::vector<int> listed;
  bool grown = device_table_.empty();
  for (const Segment& segment : segments) {
    if (!listed.empty() && listed.back() == segment.scale) continue;
    listed.push_back(segment.scale);
    for (int channel = 0; channel < std::ssize(spectra_); ++channel)
      grown = complete(channel, segment.scale, listed) || grown;
  }
  if (grown) device_table_ = stages_->upload(table_);
  return static_cast<const CrossTerm*>(device_table_.data());
}

Array Responses::convolved(const View& base, int scale, int shift) const {
  Array plane = stages_->plane(bank_->grid().coarsened(shift));
  bank_->convolve(base, bank_->spectrum(scale), plane);
  return plane;
}

bool Responses::complete(int channel, int t, std::span<const int> scales) {
  const std::size_t before = planes_.size();
  const Array& spectrum = spectra_[channel];
  const Scale& wider = bank_->scales()[t];
  Array blurred = wider.is_point() ? spectrum : Array();
  for (const int s : scales) {
    if (term(channel, s, t).first != nullptr) continue;
    const Scale& other = bank_->scales()[s];
    if (!other.is_point() && blurred.empty())
      blurred = stages_->product(spectrum, bank_->spectrum(t), bank_->band(t));
    const int shift = std::min(other.shift, wider.shift);
    planes_.push_back(other.is_point() ? convolved(spectrum, t, shift)
                                       : convolved(blurred, s, shift));
    term(channel, s, t) = term(channel, t, s) =
        term_of(planes_.back(), middle_of(planes_.back()), shift);
  }
  return planes_.size() > before;
}

}  // namespace calotype::clean
