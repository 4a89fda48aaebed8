// The image stages of CLEAN, on f32 planes on an engine's device.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/common/executor.hpp"
#include "runtime/fft/fft.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::clean {

struct Size {
  std::int64_t width = 0;
  std::int64_t height = 0;

  static Size of(const View& plane) { return {plane.columns(), plane.rows()}; }
  Dims shape() const { return {height, width}; }
  /// The points of a lattice with 2^shift pixels between them.
  Size coarsened(int shift) const {
    return {((width - 1) >> shift) + 1, ((height - 1) >> shift) + 1};
  }
  auto operator<=>(const Size&) const = default;
};

struct Point {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

View window(const View& plane, Point corner, Size size);
/// One plane of a stack, and a plane as a stack of one.
View layer(const View& stack, std::int64_t index);
View stacked(const View& plane);

/// Of scores on the host; at least 0.
float highest_of(std::span<const float> scores);

class Stages {
 public:
  explicit Stages(Engine& engine);

  Engine& engine() const { return engine_; }
  const Executor& executor() const { return executor_; }

  Array plane(Size size) const { return engine_.allocate<float>(size.shape()); }
  /// A caller's plane, copied or converted only if it must be.
  Array adopt(const View& source) const;
  /// A plane that stores one row.
  Array constant(Size size, float value) const;
  /// Waits, unless the array is on the host already.
  Array fetch(const Array& array) const;
  template <class T>
  Array upload(const std::vector<T>& items) const {
    return engine_.copy_to_device(
        View(items.data(), DType::u8, {std::ssize(items) * std::int64_t{sizeof(T)}}));
  }

  /// target(x, y) = gain source(corner + (x, y)), or 0 where that is outside or not finite.
  void pad(const View& source, Point corner, float gain, const View& target) const;
  /// target = base + gain other, and NaN where the base is blank.
  void add(const View& base, const View& other, float gain, const View& target,
           bool zero_is_blank = false) const;
  /// See generators/clean/maxima.cpp.
  void maxima(const View& stack, const View& weights, bool positive, const View& target) const;

  /// Those of one plane without weights, on the host.
  Array segment_maxima(const View& source, bool positive) const;
  /// The highest of each row of scores on the host.
  std::vector<float> row_peaks(const View& scores) const;

  /// Of the window at `corner` with the grid's size, as `pad` gives it.
  Array spectrum(const View& source, Point corner, Size grid, float gain = 1);
  /// On the band of `grid`.
  Array product(const View& a, const View& b, Size grid, float gain = 1) const;
  /// Spoils the spectrum. Only the rows from `begin` up to `end` of the packed target are right.
  void inverse(const View& spectrum, const View& target, std::int64_t begin, std::int64_t end);

 private:
  Fft& transform(Size grid);

  Engine& engine_;
  Executor executor_;
  GeneratedKernel pad_;
  GeneratedKernel add_;
  GeneratedKernel maxima_;
  GeneratedKernel product_;
  std::map<Size, std::unique_ptr<Fft>> transforms_;
};

/// Linear convolution of planes of one size with one kernel.
class LinearFilter {
 public:
  LinearFilter(Stages& stages, Size image, const View& kernel, Point centre);

  /// plane * kernel. Blanks count as 0.
  Array operator()(const View& plane) const;

 private:
  Stages* stages_;
  Size image_;
  Point centre_;
  Size grid_;
  Array spectrum_;
};

}  // namespace calotype::clean
