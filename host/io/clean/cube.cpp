#include "host/io/clean/cube.hpp"

#include <algorithm>
#include <cmath>

#include "host/io/convolve/pixel_loops.hpp"

namespace calotype::io {
namespace {

/// `axis` counts from 0.
std::string key(std::string_view stem, int axis) { return fmt::format("{}{}", stem, axis + 1); }

fits::Header cards_of(const fits::File& file) {
  fits::Header cards = fits::descriptive_cards(file.image().header);
  if (file.image().index > 0) cards.merge(fits::descriptive_cards(file.hdus()[0].header));
  return cards;
}

int channel_axis_of(const fits::Header& cards) {
  constexpr std::string_view spectral = "FREQ* VRAD* VELO* VOPT* FELO* WAVE*";
  return cards.text("CTYPE3") == "STOKES" ||
                 fits::matches(cards.text("CTYPE4").value_or(""), spectral)
             ? 3
             : 2;
}

/// A channel's place on the spectral axis, in that axis's own unit.
std::optional<double> coordinate_of(const fits::Header& cards, int axis, std::int64_t channel) {
  const std::optional<double> value = cards.number(key("CRVAL", axis));
  if (!value) return {};
  const double step = cards.number(fmt::format("CD{0}_{0}", axis + 1))
                          .value_or(cards.number(key("CDELT", axis)).value_or(1));
  return *value + step * (channel + 1 - cards.number(key("CRPIX", axis)).value_or(1));
}

std::optional<double> frequency_of(const fits::Header& cards, int axis, std::int64_t channel) {
  const std::optional<double> value = coordinate_of(cards, axis, channel);
  if (!value || !cards.text(key("CTYPE", axis)).value_or("").starts_with("FREQ")) return {};
  const std::string unit = cards.text(key("CUNIT", axis)).value_or("");
  return *value * (unit == "GHz" ? 1e9 : unit == "MHz" ? 1e6 : unit == "kHz" ? 1e3 : 1);
}

}  // namespace

Cube::Cube(std::vector<std::filesystem::path> paths, ThreadPool& threads)
    : paths_(std::move(paths)),
      first_(std::make_unique<fits::File>(paths_.front())),
      cards_(cards_of(*first_)),
      axes_(first_->image().axes),
      channel_axis_(channel_axis_of(cards_)) {
  if (axes_.size() > 4) refuse("it has {} axes, and a radio image has 2 to 4", axes_.size());
  if (std::ranges::count(axes_, 0) > 0) refuse("its image has no pixels");
  if (paths_.size() > 1) {
    stack_files();
  } else {
    note_channels(*first_, 0, channels());
  }
  if (planes() == 1) only_plane_ = read({}, threads);
}

void Cube::stack_files() {
  if (channels() > 1) {
    refuse("it has {} channels, but each of several files must hold one", channels());
  }
  axes_.resize(std::max<std::size_t>(axes_.size(), channel_axis_ + 1), 1);
  axes_[channel_axis_] = std::ssize(paths_);
  std::vector<double> places;
  for (std::int64_t channel = 0; channel < channels(); ++channel) {
    const fits::File file(paths_[channel]);
    if (file.image().axes != first_->image().axes) {
      file.refuse("its axes differ from those of the first channel, {}", paths_[0].string());
    }
    if (cards_.text(key("CTYPE", stokes_axis())) == "STOKES" &&
        coordinate_of(cards_of(file), stokes_axis(), 0) !=
            coordinate_of(cards_, stokes_axis(), 0)) {
      file.refuse("its Stokes parameter is not that of the first channel, {}; clean them apart",
                  paths_[0].string());
    }
    note_channels(file, channel, 1);
    if (const auto place = coordinate_of(cards_of(file), channel_axis_, 0))
      places.push_back(*place);
  }
  if (std::ssize(places) < channels()) return;

  const double step = (places.back() - places.front()) / (channels() - 1);
  for (std::int64_t channel = 0; channel < channels(); ++channel) {
    is_evenly_spaced_ &=
        std::abs(places[0] + channel * step - places[channel]) < 0.01 * std::abs(step);
  }
  if (step == 0) return;
  const std::string in_matrix = fmt::format("CD{0}_{0}", channel_axis_ + 1);
  cards_.set(key("CRPIX", channel_axis_), 1.0);
  cards_.set(key("CRVAL", channel_axis_), places[0]);
  cards_.set(cards_.has(in_matrix) ? in_matrix : key("CDELT", channel_axis_), step);
}

/// The frequencies and beams of the file that holds these channels.
void Cube::note_channels(const fits::File& file, std::int64_t first, std::int64_t count) {
  const fits::Header cards = cards_of(file);
  frequencies_.resize(channels());
  beams_.resize(planes());
  for (std::int64_t channel = 0; channel < count; ++channel) {
    frequencies_[first + channel] = frequency_of(cards, channel_axis_, channel);
    for (std::int64_t pol = 0; pol < stokes(); ++pol) {
      beams_[plane_of({first + channel, pol})] = SkyBeam::of(cards);
    }
  }
  const fits::Hdu* table = file.find("BEAMS");
  if (table == nullptr) return;
  const auto column = [&](const char* name) { return file.read_numbers(*table, name); };
  const auto major = column("BMAJ");
  const auto minor = column("BMIN");
  const auto angle = column("BPA");
  const auto channel = column("CHAN");
  const auto pol = column("POL");
  for (std::size_t row = 0; row < major.size(); ++row) {
    const bool exists =
        channel[row] >= 0 && channel[row] < count && pol[row] >= 0 && pol[row] < stokes();
    if (!exists) {
      file.refuse("row {} of its BEAMS table is for a plane that it does not have", row + 1);
    }
    const SkyBeam beam{major[row] / arcseconds_per_degree, minor[row] / arcseconds_per_degree,
                       angle[row]};
    beams_[plane_of({first + std::lround(channel[row]), std::lround(pol[row])})] =
        beam.is_valid() ? std::optional(beam) : std::nullopt;
  }
}

Dims Cube::shape() const { return Dims(std::vector(axes_.rbegin(), axes_.rend())); }

PlaneIndex Cube::index_of(std::int64_t plane) const {
  return channel_axis_ == 2 ? PlaneIndex{plane % channels(), plane / channels()}
                            : PlaneIndex{plane / stokes(), plane % stokes()};
}

std::int64_t Cube::plane_of(PlaneIndex index) const {
  const std::int64_t channel = index.channel % channels();
  const std::int64_t pol = index.stokes % stokes();
  return channel_axis_ == 2 ? pol * channels() + channel : channel * stokes() + pol;
}

std::optional<double> Cube::frequency(std::int64_t channel) const { return frequencies_[channel]; }

std::optional<std::string> Cube::foreign_unit() const {
  const std::optional<std::string> unit = cards_.text("BUNIT");
  return unit && !unit->empty() && !fits::matches(*unit, "JY* Jy* jy*") ? unit : std::nullopt;
}

Array Cube::read(PlaneIndex index, ThreadPool& threads) const {
  if (!only_plane_.empty()) return only_plane_;
  const auto from = [&](const fits::File& file, std::int64_t plane) {
    return converted<float>(file.read_plane(file.image(), plane, threads), threads);
  };
  return paths_.size() == 1 ? from(*first_, plane_of(index))
                            : from(fits::File(paths_.at(index.channel)), index.stokes % stokes());
}

}  // namespace calotype::io
