// What is done along finished contours: averaging the curvature correction, and hysteresis.
#pragma once

#include <cstdint>

#include "calotype/edges.hpp"

#include "cuda/common/chain_steps.hpp"
#include "cuda/common/unit_vector.hpp"

namespace calotype::edges {

/// Lengths are added up as whole numbers of this many to the pixel, so in any order alike.
inline constexpr double arc_units = 1 << 24;

template <class Real>
CALOTYPE_SHARED std::uint64_t arc_between(const BasicEdgel<Real>& a, const BasicEdgel<Real>& b) {
  const Real length = sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
  return static_cast<std::int64_t>(length * static_cast<Real>(arc_units));
}

/// The last contour that starts at or before `member`.
CALOTYPE_SHARED std::int32_t contour_of(const ChainTable& contours, std::int32_t count,
                                        std::int64_t member) {
  std::int32_t contour = 0;
  for (std::int32_t left = count; left > 1; left -= left / 2) {
    contour += left / 2 * static_cast<int>(contours.starts[contour + left / 2] <= member);
  }
  return contour;
}

/// Contours with what later steps look up about their members.
struct MeasuredContours {
  ChainTable table;
  std::int32_t count;
  std::int32_t* owners;  ///< Each member's contour.
  std::uint64_t* arcs;   ///< Prefix sums of the step from each member to the next on its contour.

  CALOTYPE_SHARED std::uint64_t step_after(std::int32_t member) const {
    return arcs[member + 1] - arcs[member];
  }
};

/// Fills in `owners`, and the steps for `arcs`.
template <class Real>
struct MeasureSteps {
  const BasicEdgel<Real>* edgels;
  MeasuredContours contours;

  CALOTYPE_SHARED void operator()(std::int64_t member) const {
    measure(member, contour_of(contours.table, contours.count, member));
  }

  CALOTYPE_SHARED void measure(std::int64_t member, std::int32_t contour) const {
    const ChainTable& table = contours.table;
    std::int64_t next = member + 1;
    if (next == table.starts[contour + 1]) {
      next = table.closed[contour] != 0 ? table.starts[contour] : member;
    }
    contours.owners[member] = contour;
    contours.arcs[member] = arc_between(edgels[table.members[member]], edgels[table.members[next]]);
  }
};

/// Moves an edgel along its normal, from its own shift to the mean shift of those around it.
template <class Real>
struct AverageShifts {
  MeasuredContours contours;
  const Real* shifts;
  std::uint64_t half_window;  ///< In arc units.
  BasicEdgel<Real>* edgels;

  CALOTYPE_SHARED void operator()(std::int64_t member) const {
    const ChainTable& table = contours.table;
    const std::int32_t contour = contours.owners[member];
    const std::int32_t first = table.starts[contour];
    const std::int32_t last = table.starts[contour + 1] - 1;
    const bool closed = table.closed[contour] != 0;
    const std::int32_t id = table.members[member];

    Real sum = shifts[id];
    int terms = 1;
    for (const bool forwards : {false, true}) {
      // Each way takes half of a loop at most, so that no edgel counts twice.
      const std::int32_t on_path = forwards ? last - member : member - first;
      std::int32_t at = member;
      std::uint64_t arc = 0;
      for (std::int32_t left = closed ? (last - first) / 2 : on_path; left > 0; --left) {
        const std::int32_t from = at;
        at = forwards ? (at == last ? first : at + 1) : (at == first ? last : at - 1);
        arc += contours.step_after(forwards ? from : at);
        if (arc > half_window) break;
        sum += shifts[table.members[at]];
        ++terms;
      }
    }
    const Real move = sum / terms - shifts[id];
    const UnitVector<Real> tangent = unit_vector(edgels[id].theta);
    edgels[id].x -= move * tangent.y;
    edgels[id].y += move * tangent.x;
  }
};

/// A tally of 1 for each member that reaches the high threshold.
template <class Real>
struct TallyStrongMembers {
  const BasicEdgel<Real>* edgels;
  const std::int32_t* members;
  double high;
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t member) const {
    tallies[member] = static_cast<int>(edgels[members[member]].strength >= high);
  }
};

struct TallyKeptContours {
  MeasuredContours contours;
  const std::uint64_t* strong_members;  ///< Prefix sums.
  double min_length;                    ///< In arc units.
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t contour) const {
    const std::int32_t begin = contours.table.starts[contour];
    const std::int32_t end = contours.table.starts[contour + 1];
    const bool kept = strong_members[end] != strong_members[begin] &&
                      static_cast<double>(contours.arcs[end] - contours.arcs[begin]) >= min_length;
    tallies[contour] = kept ? chain_tally(end - begin) : 0;
  }
};

/// A tally of 1 for each edgel on a kept contour.
struct TallyKeptEdgels {
  MeasuredContours contours;
  const std::uint64_t* contour_offsets;
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t member) const {
    const std::uint64_t* const offset = contour_offsets + contours.owners[member];
    tallies[contours.table.members[member]] = static_cast<int>(offset[1] != offset[0]);
  }
};

struct ListKeptContours {
  MeasuredContours contours;
  const std::uint64_t* contour_offsets;
  const std::uint64_t* edgel_offsets;
  ChainTable kept;

  CALOTYPE_SHARED void operator()(std::int64_t member) const {
    const ChainTable& all = contours.table;
    const std::int32_t contour = contours.owners[member];
    const std::uint64_t offset = contour_offsets[contour];
    const std::uint32_t size = low_half(contour_offsets[contour + 1] - offset);
    if (size == 0) return;
    const std::int64_t rank = member - all.starts[contour];
    kept.members[low_half(offset) + rank] = edgel_offsets[all.members[member]];
    if (rank == 0) kept.enter(offset, size, all.closed[contour] != 0);
  }
};

}  // namespace calotype::edges
