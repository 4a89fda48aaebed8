// Sums over blocks of an eighth of the window are smoothed, and then interpolated.
#include "host/clean/local_rms.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace calotype::clean {
namespace {

constexpr int reach = 8;

using Table = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Map<Eigen::ArrayXf>;

/// `spacing` is that of the rows, in windows.
Table smoothed_down(const Table& sums, double spacing) {
  Table smooth = Table::Zero(sums.rows(), sums.cols());
  for (int offset = -reach; offset <= reach; ++offset) {
    const Eigen::Index rows = sums.rows() - std::abs(offset);
    if (rows <= 0) continue;
    smooth.middleRows(std::max(-offset, 0), rows) +=
        std::exp2(-std::pow(2 * offset * spacing, 2)) * sums.middleRows(std::max(offset, 0), rows);
  }
  return smooth;
}

Table smoothed(const Table& sums, double spacing) {
  return smoothed_down(smoothed_down(sums, spacing).transpose(), spacing).transpose();
}

}  // namespace

void replace_by_local_rms(ThreadPool& threads, const View& plane, double window) {
  const std::int64_t block = std::max<std::int64_t>(std::llround(window / reach), 1);
  const std::int64_t width = plane.columns();
  const std::int64_t height = plane.rows();
  Table squares = Table::Zero((height - 1) / block + 2, (width - 1) / block + 2);
  Table counts = squares;

  // Block k is centred on pixel k * block.
  const auto start = [&](std::int64_t k, std::int64_t size) {
    return std::clamp<std::int64_t>(k * block - block / 2, 0, size);
  };
  threads.parallel_for(squares.rows(), [&](std::int64_t j, int) {
    Eigen::ArrayXd column_squares = Eigen::ArrayXd::Zero(width);
    Eigen::ArrayXd column_counts = column_squares;
    for (std::int64_t y = start(j, height); y < start(j + 1, height); ++y) {
      const Row row(&plane.at<float>(y), width);
      column_squares += row.isFinite().select(row, 0).cast<double>().square();
      column_counts += row.isFinite().cast<double>();
    }
    for (std::int64_t i = 0; i < squares.cols(); ++i) {
      const auto columns = Eigen::seq(start(i, width), start(i + 1, width) - 1);
      squares(j, i) = column_squares(columns).sum();
      counts(j, i) = column_counts(columns).sum();
    }
  });
  squares = smoothed(squares, block / window);
  counts = smoothed(counts, block / window);

  const Eigen::ArrayXd ramp = Eigen::ArrayXd::LinSpaced(block, 0, block - 1.0) / block;
  const auto widened = [&](const Table& sums, std::int64_t j) {
    Eigen::ArrayXd row((sums.cols() - 1) * block);
    for (std::int64_t i = 0; i + 1 < sums.cols(); ++i) {
      row.segment(i * block, block) = (1 - ramp) * sums(j, i) + ramp * sums(j, i + 1);
    }
    return row.head(width).eval();
  };
  threads.parallel_for(squares.rows() - 1, [&](std::int64_t j, int) {
    const std::array square{widened(squares, j), widened(squares, j + 1)};
    const std::array count{widened(counts, j), widened(counts, j + 1)};
    for (std::int64_t y = j * block; y < std::min((j + 1) * block, height); ++y) {
      const double v = ramp[y - j * block];
      Row(&plane.at<float>(y), width) =
          (((1 - v) * square[0] + v * square[1]) / ((1 - v) * count[0] + v * count[1]))
              .sqrt()
              .cast<float>();
    }
  });
}

}  // namespace calotype::clean
