// The inner products over a stamp from which its normal equations are made.
#pragma once

#include <cstdint>

#include "cuda/convolve/frame_pixels.hpp"

namespace calotype::convolve {

/// A basis function as a filter down the columns times one along the rows.
struct FilterPair {
  using Scalar = std::int32_t;

  std::int32_t down;
  std::int32_t across;
};

/// The images whose products are taken. The first `bases` are the convolved frame under each basis.
struct StampImages {
  int bases;

  CALOTYPE_SHARED int ones() const { return bases; }
  CALOTYPE_SHARED int target() const { return bases + 1; }
  CALOTYPE_SHARED int target_variance() const { return bases + 2; }
  CALOTYPE_SHARED int convolved_variance() const { return bases + 3; }
  CALOTYPE_SHARED int count() const { return bases + 4; }
};

struct StampJob {
  FramePixels convolved;
  FramePixels target;
  int stamp_radius;
  int kernel_radius;
  int rows_per_step;

  int filter_count;
  const double* filters;        ///< filter_count x (2 kernel_radius + 1).
  const std::int32_t* reaches;  ///< Each filter is zero further than this from its centre.
  StampImages images;
  const FilterPair* pairs;

  int stamp_count;
  const Pixel* centres;  ///< At least the sum of the radii from every edge.
  /// stamp_count x images.count() x images.count(). Not all finite if the stamp has a bad pixel.
  double* products;
};

/// Where a team keeps what in its workspace, in doubles. It works on strips of `strip` pixels,
/// which are a whole number of its vectors of `lanes`.
struct StampLayout {
  /// Products are summed in squares of this many images a side, which stay in registers.
  static constexpr int block = 3;

  int side;
  int padded_side;
  int pitch;       ///< Of the patch, and of its filtered rows.
  int line_size;   ///< One step's rows under one filter, and what a last strip reads beyond them.
  int patch_size;  ///< Likewise with what the last step reads beyond it.
  int image_size;  ///< One step's rows of one image. An odd number of vectors, to spread the banks.
  int blocks;      ///< Along one side of the matrix.
  int sums_size;

  CALOTYPE_SHARED StampLayout(const StampJob& job, int lanes, int strip)
      : side(2 * job.stamp_radius + 1),
        padded_side(whole(side, strip)),
        pitch(whole(side + 2 * job.kernel_radius, lanes)),
        line_size(whole(job.rows_per_step * pitch, strip) + strip),
        patch_size(whole(
            (whole(side, job.rows_per_step) - job.rows_per_step + 2 * job.kernel_radius) * pitch +
                line_size,
            lanes)),
        image_size((job.rows_per_step * padded_side / lanes | 1) * lanes),
        blocks(whole(job.images.count(), block) / block),
        sums_size(block_count() * block * block * lanes) {}

  /// Those on and below the diagonal.
  CALOTYPE_SHARED int block_count() const { return blocks * (blocks + 1) / 2; }
  CALOTYPE_SHARED int size(const StampJob& job) const {
    return patch_size + job.filter_count * line_size + blocks * block * image_size + sums_size;
  }

 private:
  CALOTYPE_SHARED static int whole(int value, int step) { return (value + step - 1) / step * step; }
};

/// One stamp, a few rows at a time so that all stays in the nearest cache. A Team has
///   Value, lanes, load, store   its vectors of doubles
///   vectors                     how many make a strip
///   each(rows, columns, f)      shares out f(row, column), and waits until all are done.
template <class Team>
class StampProducts {
 public:
  CALOTYPE_SHARED StampProducts(const StampJob& job, double* workspace)
      : job_(job),
        layout_(job, Team::lanes, strip),
        patch_(workspace),
        lines_(patch_ + layout_.patch_size),
        images_(lines_ + job.filter_count * layout_.line_size),
        sums_(images_ + layout_.blocks * block * layout_.image_size) {}

  CALOTYPE_SHARED void run(int stamp) const {
    const Pixel centre = job_.centres[stamp];
    start(centre);
    for (int top = 0; top < layout_.side; top += job_.rows_per_step) {
      load_rows(centre, top);
      filter_down(top);
      filter_across();
      accumulate();
    }
    const int count = job_.images.count();
    finish(job_.products + std::int64_t{stamp} * count * count);
  }

 private:
  using Value = Team::Value;
  static constexpr int strip = Team::lanes * Team::vectors;
  static constexpr int block = StampLayout::block;

  struct Strip {
    Value values[Team::vectors];
  };

  CALOTYPE_SHARED double* image(int index) const { return images_ + index * layout_.image_size; }

  /// Zeroes all, since padding is read too, and loads the stamp grown by the kernel's radius.
  CALOTYPE_SHARED void start(Pixel centre) const {
    Team::each(1, layout_.size(job_), [&](int, int at) { patch_[at] = 0; });
    const int reach = job_.stamp_radius + job_.kernel_radius;
    Team::each(2 * reach + 1, 2 * reach + 1, [&](int j, int i) {
      patch_[j * layout_.pitch + i] =
          job_.convolved.above_sky(centre.x - reach + i, centre.y - reach + j);
    });
  }

  /// The images that are not convolved. Rows beyond the stamp's last are zero.
  CALOTYPE_SHARED void load_rows(Pixel centre, int top) const {
    Team::each(job_.rows_per_step, layout_.side, [&](int j, int i) {
      const bool inside = top + j < layout_.side;
      const int x = centre.x - job_.stamp_radius + i;
      const int y = centre.y - job_.stamp_radius + top + j;
      const int at = j * layout_.padded_side + i;
      image(job_.images.ones())[at] = inside ? 1 : 0;
      image(job_.images.target())[at] = inside ? job_.target.above_sky(x, y) : 0;
      image(job_.images.target_variance())[at] = inside ? job_.target.variance_at(x, y) : 0;
      image(job_.images.convolved_variance())[at] = inside ? job_.convolved.variance_at(x, y) : 0;
    });
  }

  /// A strip under a filter whose first tap lies on `source`, and each next one `stride` on.
  CALOTYPE_SHARED Strip correlate(const double* source, int stride, int filter) const {
    const double* const taps = job_.filters + filter * (2 * job_.kernel_radius + 1);
    const int reach = job_.reaches[filter];
    Strip sums;
    CALOTYPE_UNROLL
    for (int v = 0; v < Team::vectors; ++v) sums.values[v] = Value(0.0);
    for (int k = job_.kernel_radius - reach; k <= job_.kernel_radius + reach; ++k) {
      const Value tap(taps[k]);
      CALOTYPE_UNROLL
      for (int v = 0; v < Team::vectors; ++v) {
        sums.values[v] += tap * Team::load(source + k * stride + v * Team::lanes);
      }
    }
    return sums;
  }

  CALOTYPE_SHARED void filter_down(int top) const {
    Team::each(job_.filter_count, layout_.line_size / strip, [&](int filter, int piece) {
      const int at = piece * strip;
      const Strip sums = correlate(patch_ + top * layout_.pitch + at, layout_.pitch, filter);
      CALOTYPE_UNROLL
      for (int v = 0; v < Team::vectors; ++v) {
        Team::store(sums.values[v], lines_ + filter * layout_.line_size + at + v * Team::lanes);
      }
    });
  }

  /// The image of ones is zero in the padding, and so clears it in the others.
  CALOTYPE_SHARED void filter_across() const {
    const int pieces = layout_.padded_side / strip;
    Team::each(job_.images.bases, job_.rows_per_step * pieces, [&](int basis, int piece) {
      const FilterPair pair = job_.pairs[basis];
      const double* const line = lines_ + pair.down * layout_.line_size;
      const Strip sums =
          correlate(line + piece / pieces * layout_.pitch + piece % pieces * strip, 1, pair.across);
      CALOTYPE_UNROLL
      for (int v = 0; v < Team::vectors; ++v) {
        const int at = piece * strip + v * Team::lanes;
        Team::store(sums.values[v] * Team::load(image(job_.images.ones()) + at), image(basis) + at);
      }
    });
  }

  CALOTYPE_SHARED void accumulate() const {
    Team::each(1, layout_.block_count(), [&](int, int index) {
      int row = 0;
      int column = index;
      while (column > row) column -= ++row;
      double* const stored = sums_ + index * block * block * Team::lanes;

      Value sums[block * block];
      CALOTYPE_UNROLL
      for (int k = 0; k < block * block; ++k) sums[k] = Team::load(stored + k * Team::lanes);
      for (int at = 0; at < job_.rows_per_step * layout_.padded_side; at += Team::lanes) {
        CALOTYPE_UNROLL
        for (int k = 0; k < block * block; ++k) {
          sums[k] += Team::load(image(row * block + k / block) + at) *
                     Team::load(image(column * block + k % block) + at);
        }
      }
      CALOTYPE_UNROLL
      for (int k = 0; k < block * block; ++k) Team::store(sums[k], stored + k * Team::lanes);
    });
  }

  CALOTYPE_SHARED void finish(double* products) const {
    const int count = job_.images.count();
    Team::each(count, count, [&](int first, int second) {
      const int row = max(first, second);
      const int column = min(first, second);
      const int index = row / block * (row / block + 1) / 2 + column / block;
      const double* const lanes =
          sums_ + ((index * block + row % block) * block + column % block) * Team::lanes;
      double sum = 0;
      for (int lane = 0; lane < Team::lanes; ++lane) sum += lanes[lane];
      products[first * count + second] = sum;
    });
  }

  const StampJob& job_;
  StampLayout layout_;
  double* patch_;
  double* lines_;
  double* images_;
  double* sums_;
};

}  // namespace calotype::convolve
