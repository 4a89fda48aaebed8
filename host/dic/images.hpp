// Images as the solvers read them: float planes with a mirrored border, and their pyramids.
#pragma once

#include <deque>

#include "cuda/dic/matches.hpp"
#include "host/common/bordered.hpp"

namespace calotype::dic {

/// The generated kernels address a reference's planes with 32 bits.
inline constexpr std::int64_t most_pixels = 100'000'000;

/// Throws unless it is an image within that limit.
void require_frame(const View& image, std::string_view what);
/// The same, and it must have the reference's size.
void require_frame(const View& image, std::string_view what, int width, int height);

/// Its margin is dic::margin.
Plane plane_of(const Bordered& image);

/// (ReferencePlane, row, column), with a vector of slack after each row.
struct ReferencePlanes {
  Array planes;
  int width = 0;
  int height = 0;

  Plane plane() const;
};

class ImageStages {
 public:
  explicit ImageStages(Engine& engine);

  Engine& engine() const { return *engine_; }

  /// A Gaussian blur, and for a `spline_degree` of 3 or 5 the B-spline's prefilter after it.
  Filter filter(double sigma, int spline_degree = 0) const;
  /// (row, column, channel).
  Array reduce(const Bordered& fine) const;
  /// Pixels count where the size of `mask` exceeds `least`; with `erode`, two pixels within that.
  ReferencePlanes reference(const Bordered& image, const Bordered* mask, float least,
                            bool erode) const;

  Borderer border;

 private:
  Engine* engine_;
  GeneratedKernel reduce_;
  GeneratedKernel gradients_;
};

/// Makes its levels when they are first asked for. Only level 0 reads the image.
class Pyramid {
 public:
  Pyramid(const ImageStages& stages, Array image, int planes, Filter blur = {})
      : stages_(&stages), image_(std::move(image)), planes_(planes), blur_(std::move(blur)) {}

  const Bordered& level(int level);

 private:
  const ImageStages* stages_;
  Array image_;
  int planes_;
  Filter blur_;
  std::deque<Bordered> levels_;
};

/// How images are made ready for correlation.
struct Preparation {
  Preparation(const ImageStages& stages, double sigma, bool is_quintic);

  bool quintic;
  Filter blur;
  Filter spline;
  /// Coarse levels only find starts, and are cubic.
  Filter coarse_spline;
};

/// A deformed image, with the B-spline coefficients of any level.
class Frame {
 public:
  Frame(const ImageStages& stages, const Preparation& preparation, const Array& image);

  const Bordered& level(int level) { return pyramid_.level(level); }
  const Bordered& spline(int level);
  bool is_quintic(int level) const { return level == 0 && preparation_->quintic; }

 private:
  const ImageStages* stages_;
  const Preparation* preparation_;
  Pyramid pyramid_;
  std::deque<Bordered> splines_;
};

}  // namespace calotype::dic
