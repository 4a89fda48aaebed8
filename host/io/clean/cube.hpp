#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "host/io/clean/sky_beam.hpp"
#include "host/io/fits/file.hpp"

namespace calotype::io {

struct PlaneIndex {
  std::int64_t channel = 0;
  std::int64_t stokes = 0;
};

/// The planes of a radio image: one FITS file of 2 to 4 axes, or one file for each channel.
/// Opening vets every header, and reads pixels only if there is just one plane.
/// An axis of length 1 answers to any index. Several threads may read at once.
class Cube {
 public:
  Cube(std::vector<std::filesystem::path> paths, ThreadPool& threads);

  /// Of the first file, with a channel axis that spans all of them.
  const fits::Header& cards() const { return cards_; }
  /// As one array, outermost axis first.
  Dims shape() const;
  std::int64_t width() const { return axes_[0]; }
  std::int64_t height() const { return axes_[1]; }
  std::int64_t channels() const { return extent(channel_axis_); }
  std::int64_t stokes() const { return extent(stokes_axis()); }
  std::int64_t planes() const { return channels() * stokes(); }

  /// Planes count in the order of the file.
  PlaneIndex index_of(std::int64_t plane) const;
  /// In Hz, if the channel axis is FREQ.
  std::optional<double> frequency(std::int64_t channel) const;
  /// False if the files' frequencies do not follow the linear axis of `cards`.
  bool is_evenly_spaced() const { return is_evenly_spaced_; }
  /// From a BEAMS table, or else the header.
  std::optional<SkyBeam> stated_beam(PlaneIndex index) const { return beams_[plane_of(index)]; }

  /// Its BUNIT, unless that is janskys or is not given.
  std::optional<std::string> foreign_unit() const;

  /// As f32.
  Array read(PlaneIndex index, ThreadPool& threads) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    first_->refuse(cause, std::forward<Args>(args)...);
  }

 private:
  int stokes_axis() const { return 5 - channel_axis_; }
  std::int64_t extent(int axis) const { return axis < std::ssize(axes_) ? axes_[axis] : 1; }
  std::int64_t plane_of(PlaneIndex index) const;
  void stack_files();
  void note_channels(const fits::File& file, std::int64_t first, std::int64_t count);

  std::vector<std::filesystem::path> paths_;
  /// The others are opened when they are read: there may be more than a process can hold open.
  std::unique_ptr<fits::File> first_;
  fits::Header cards_;
  std::vector<std::int64_t> axes_;  ///< x first.
  int channel_axis_ = 2;            ///< 2 or 3.
  std::vector<std::optional<double>> frequencies_;
  std::vector<std::optional<SkyBeam>> beams_;
  bool is_evenly_spaced_ = true;
  Array only_plane_;
};

}  // namespace calotype::io
