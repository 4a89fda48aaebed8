#include "host/dic/anchors.hpp"

#include <algorithm>

namespace calotype::dic {

Pixel centre_of(const DicGrid& grid, int index) { return Sites{grid, nullptr, 0, 0}.centre(index); }

bool is_textured(const Matches& matches, int index) {
  return matches.work[index] != Work::closed && matches.status[index] != DicStatus::flat &&
         matches.status[index] != DicStatus::outside &&
         matches.status[index] != DicStatus::one_directional;
}

bool Anchors::is_good(int index, const Standard& standard) const {
  const Matches matches = host_table.matches();
  return is_textured(matches, index) && matches.value(Matches::zncc, index) >= standard.zncc &&
         matches.value(Matches::misfit, index) <= standard.most_misfit;
}

double Anchors::share_above(const Standard& standard) const {
  int good = 0;
  for (int index = 0; index < count(); ++index) good += int{is_good(index, standard)};
  return good / std::max<double>(textured, 1);
}

double Anchors::share_through(double least_zncc, const Anchors& onward,
                              const Standard& standard) const {
  const Matches matches = host_table.matches();
  const Guides next = onward.guides();
  int good = 0;
  for (int index = 0; index < count(); ++index) {
    if (!is_good(index, {least_zncc, HUGE_VAL})) continue;
    const Affine warp = matches.load<1>(Matches::result, index);
    const Pixel place{centre_of(grid, index).x + static_cast<int>(warp.of[0][0]),
                      centre_of(grid, index).y + static_cast<int>(warp.of[1][0])};
    const int nearest = Guides::nearest(next.row_of(place), next.grid.rows) * next.grid.columns +
                        Guides::nearest(next.column_of(place), next.grid.columns);
    good += int{!is_textured(onward.host_table.matches(), nearest) ||
                onward.is_good(nearest, standard)};
  }
  return good / std::max<double>(textured, 1);
}

Affine Anchors::trend() const {
  const Matches matches = host_table.matches();
  auto sum = Warp<double, 1>::identity();
  Point2 middle;
  for (int index = 0; index < count(); ++index) {
    if (!matches.is_trusted(index)) continue;
    const Affine warp = matches.load<1>(Matches::result, index);
    sum =
        Warp<double, 1>::from([&](int c, int k) { return sum.of[c][k] + warp.of[c][k] / trusted; });
    middle.x += static_cast<double>(centre_of(grid, index).x) / trusted;
    middle.y += static_cast<double>(centre_of(grid, index).y) / trusted;
  }
  return sum.moved(-middle.x, -middle.y).as<float, 1>();
}

std::optional<Affine> Anchors::motion_at(double x, double y) const {
  const Guides near{grid, host_table.matches(), 1};
  std::optional<Affine> motion;
  double least = HUGE_VAL;
  for (int reach = 1; !motion && trusted > 0; reach *= 4) {
    near.each_near({static_cast<int>(x), static_cast<int>(y)}, reach, [&](int index, int, int) {
      const Pixel centre = centre_of(grid, index);
      const double distance = std::hypot(x - centre.x, y - centre.y);
      if (distance >= least) return;
      least = distance;
      motion = near.matches.load<1>(Matches::result, index).moved(x - centre.x, y - centre.y);
    });
  }
  return motion;
}

History History::then(Engine& engine, const Anchors& anchors) const {
  if (anchors.trusted == 0) return *this;
  History next{anchors, anchors, anchors.searched ? 0 : frames_unsearched + 1};
  if (last.grid != anchors.grid) return next;

  // The last step once more, as a map of the plane: exact for a steady turn.
  const MatchTable predicted = anchors.host_table.download(engine);
  const Matches matches = predicted.matches();
  const Matches before = last.host_table.matches();
  for (int index = 0; index < anchors.count(); ++index) {
    if (!matches.is_trusted(index)) continue;
    if (!before.is_trusted(index)) matches.round[index] = 0;
    const auto now = matches.load<1>(Matches::result, index).as<double, 1>();
    const auto earlier = before.load<1>(Matches::result, index).as<double, 1>();
    matches.store(Matches::result, index,
                  compose(compose(now, earlier.inverse()), now).as<float, 1>());
  }
  next.expected.table = predicted.upload(engine);
  return next;
}

}  // namespace calotype::dic
