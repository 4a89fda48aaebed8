// The workloads that the edges kernels are tuned on, and when two of their results are the same.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/cli/edges/edges.hpp"
#include "host/cli/edges/frames.hpp"
#include "kernels/common.hpp"
#include "kernels/edges.hpp"

namespace calotype::cli {
namespace {

/// The part of the edgels that rounding may decide.
constexpr double undecided = 3e-4;

std::vector<double> widened(const Array& array) {
  return visit(array.type(), [&]<class T>(T) {
    const std::span<T> values = array.span<T>();
    return std::vector<double>(values.begin(), values.end());
  });
}

bool same_edgel(const double* a, const double* b) {
  return std::abs(a[0] - b[0]) < 0.01 && std::abs(a[1] - b[1]) < 0.01 &&
         std::abs(std::remainder(a[2] - b[2], 2 * std::numbers::pi)) < 0.02 &&
         std::abs(a[3] - b[3]) <= 1e-3 * std::abs(a[3]);
}

/// Both lists are in raster order, so a partner is never far from where the last one was.
std::int64_t count_unmatched(const std::vector<double>& wanted, const std::vector<double>& found) {
  constexpr std::size_t look_ahead = 4 * 16;
  std::int64_t matched = 0;
  for (std::size_t i = 0, next = 0; i < wanted.size(); i += 4) {
    for (std::size_t j = next; j < std::min(found.size(), next + look_ahead); j += 4) {
      if (!same_edgel(&wanted[i], &found[j])) continue;
      ++matched;
      next = j + 4;
      break;
    }
  }
  return std::max(std::ssize(wanted), std::ssize(found)) / 4 - matched;
}

std::int64_t count_different(const std::vector<double>& wanted, const std::vector<double>& found) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const bool close = std::abs(wanted[i] - found[i]) < 0.02 + 1e-6 * std::abs(wanted[i]);
    count += !close && !(std::isnan(wanted[i]) && std::isnan(found[i]));
  }
  return count;
}

/// The arrays are those of outcome_of.
std::optional<std::string> disagreement(const std::vector<Array>& wanted,
                                        const std::vector<Array>& found) {
  constexpr std::size_t first_map = 6;
  constexpr std::size_t orientation_map = 9;
  const std::vector<double> wanted_edgels = widened(wanted[0]);
  const std::vector<double> found_edgels = widened(found[0]);
  const std::int64_t unmatched = count_unmatched(wanted_edgels, found_edgels);
  if (unmatched > 2 + undecided * wanted[0].rows()) {
    return fmt::format("{} of {} edgels differ", unmatched, wanted[0].rows());
  }
  for (std::size_t index = 1; index < wanted.size(); ++index) {
    const Array& a = wanted[index];
    const Array& b = found[index];
    // One edgel more renumbers all the groups after it, which then compare only by their size.
    if (index < first_map && wanted_edgels != found_edgels) {
      if (std::abs(a.rows() - b.rows()) <= 20 + 10 * undecided * a.rows()) continue;
    } else if (a.shape() == b.shape()) {
      // Where the image is flat, rounding decides the orientation.
      const double part = index == orientation_map ? 0.02 : undecided;
      const double allowed = index < first_map ? 0 : 2 + part * a.size();
      if (a.empty() || count_different(widened(a), widened(b)) <= allowed) continue;
    }
    return index < first_map ? "the contours or curvelets differ" : "the maps differ";
  }
  return {};
}

}  // namespace

Tuning edges_tuning() {
  std::vector<Workload> workloads;
  const auto add = [&](const char* name, FrameSize size, const EdgeOptions& options = {}) {
    workloads.push_back({name, Devices::both, resident_detection(size, options)});
  };
  constexpr FrameSize thumbnail{241, 161};
  constexpr FrameSize photograph{photograph_side, photograph_side};
  add("1080p", full_hd);
  add("4k", ultra_hd);
  add("241x161", thumbnail);
  add("1080p-contours", full_hd, {.contours = true});
  add("512x512-curvelets", photograph, {.curvelets = true});
  add("512x512-maps", photograph, {.maps = true});
  add("241x161-everything", thumbnail, {.maps = true, .contours = true, .curvelets = true});
  return {{kernels::edges, kernels::common}, workloads, disagreement};
}

}  // namespace calotype::cli
