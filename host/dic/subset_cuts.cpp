#include "host/dic/subset_cuts.hpp"

#include <algorithm>
#include <vector>

#include "host/common/transfers.hpp"

namespace calotype::dic {
namespace {

/// A mask on the host, as the runs of each row that are on it.
class MaskRuns {
 public:
  MaskRuns(ThreadPool& threads, const View& mask)
      : rows_(mask.rows()),
        across_(mask.columns() / tile + 1),
        has_gap_(across_ * (mask.rows() / tile + 1)) {
    threads.parallel_ranges(mask.rows(), tile, [&](std::int64_t top, std::int64_t bottom) {
      for (std::int64_t y = top; y < bottom; ++y)
        add_row(y, {&mask.at<float>(y), static_cast<std::size_t>(mask.columns())});
    });
  }

  /// False if the square is surely all on the mask.
  bool may_have_gap(Pixel corner, int side) const {
    for (int j = corner.y / tile; j <= (corner.y + side - 1) / tile; ++j) {
      for (int i = corner.x / tile; i <= (corner.x + side - 1) / tile; ++i) {
        if (has_gap_[j * across_ + i] != 0) return true;
      }
    }
    return false;
  }

  /// Those that reach into the columns from `left` up to `right`.
  std::span<const Columns> within(int y, int left, int right) const {
    return {std::ranges::upper_bound(rows_[y], left, {}, &Columns::end),
            std::ranges::lower_bound(rows_[y], right, {}, &Columns::begin)};
  }

 private:
  static constexpr int tile = 16;

  void add_row(std::int64_t y, std::span<const float> row) {
    for (auto gap = row.begin(); gap != row.end();) {
      const auto begin = std::find_if(gap, row.end(), [](float value) { return value != 0; });
      for (auto x = gap - row.begin(); x < begin - row.begin(); ++x)
        has_gap_[y / tile * across_ + x / tile] = 1;
      gap = std::find(begin, row.end(), 0.0F);
      if (gap != begin)
        rows_[y].push_back(
            {static_cast<int>(begin - row.begin()), static_cast<int>(gap - row.begin())});
    }
  }

  std::vector<std::vector<Columns>> rows_;
  std::int64_t across_;
  std::vector<std::uint8_t> has_gap_;
};

/// The mask within one subset after another.
class Window {
 public:
  Window(const MaskRuns& mask, int side) : mask_(mask), side_(side) {}

  /// For each row, the columns that are joined to the centre. Empty if all pixels should stay.
  std::vector<Columns> cut(Pixel corner) {
    if (!gather(corner)) return {};
    flood();
    if (std::ranges::all_of(runs_, &Run::is_reached)) return {};
    std::vector<Columns> rows(side_, {side_, 0});
    int pixels = 0;
    bool is_enclosed = true;
    for (const Run& run : runs_) {
      if (!run.is_reached) continue;
      rows[run.row] = {std::min(rows[run.row].begin, run.begin), run.end};
      pixels += run.end - run.begin;
      is_enclosed &= std::min(run.row, run.begin) > 0 && std::max(run.row + 1, run.end) < side_;
    }
    // A cell too small to be solved alone is one of a mesh that lies on the specimen.
    const double least_share = is_enclosed ? 0.3 : 0.05;
    return pixels < least_share * side_ * side_ ? std::vector<Columns>() : rows;
  }

 private:
  struct Run {
    int row, begin, end;
    bool is_reached = false;
  };

  /// False for a mask of specks, as a threshold on the pattern gives, which outlines no parts.
  bool gather(Pixel corner) {
    runs_.clear();
    starts_.assign(1, 0);
    for (int row = 0; row < side_; ++row) {
      for (const auto [begin, end] : mask_.within(corner.y + row, corner.x, corner.x + side_)) {
        runs_.push_back({row, std::max(begin - corner.x, 0), std::min(end - corner.x, side_)});
      }
      starts_.push_back(static_cast<int>(runs_.size()));
      if (starts_.back() > 3 * side_ + 8) return false;
    }
    return true;
  }

  void flood() {
    const auto reach = [&](int row, int begin, int end) {
      if (row < 0 || row >= side_) return;
      for (int index = starts_[row]; index < starts_[row + 1]; ++index) {
        Run& run = runs_[index];
        if (run.begin < end && begin < run.end && !std::exchange(run.is_reached, true))
          front_.push_back(run);
      }
    };
    reach(side_ / 2, side_ / 2, side_ / 2 + 1);
    while (!front_.empty()) {
      const Run run = front_.back();
      front_.pop_back();
      reach(run.row - 1, run.begin, run.end);
      reach(run.row + 1, run.begin, run.end);
    }
  }

  const MaskRuns& mask_;
  int side_;
  std::vector<Run> runs_;
  std::vector<int> starts_;
  std::vector<Run> front_;
};

}  // namespace

SubsetCuts::SubsetCuts(Engine& engine, const Bordered& mask, const Sites& sites) {
  const MaskRuns runs(engine.threads(), on_host(engine, Array(mask.inner(), nullptr)));
  Sites here = sites;
  Array centres;
  if (sites.list != nullptr) {
    centres = on_host(
        engine, Array(View(sites.list, DType::i32, {sites.count, 2}, engine.location()), nullptr));
    here.list = static_cast<const Pixel*>(centres.data());
  }

  constexpr int grain = 1024;
  std::vector<std::int32_t> cut_of_site(sites.count, -1);
  std::vector<std::vector<Columns>> found(sites.count / grain + 1);
  engine.threads().parallel_ranges(sites.count, grain, [&](std::int64_t begin, std::int64_t end) {
    Window window(runs, sites.side);
    std::vector<Columns>& own = found[begin / grain];
    for (auto index = static_cast<int>(begin); index < end; ++index) {
      const Pixel corner{here.centre(index).x + sites.first(),
                         here.centre(index).y + sites.first()};
      const bool inside = std::min(corner.x, corner.y) >= 0 &&
                          corner.x + sites.side <= mask.width &&
                          corner.y + sites.side <= mask.height;
      if (!inside || !runs.may_have_gap(corner, sites.side)) continue;
      const std::vector<Columns> cut = window.cut(corner);
      if (!cut.empty()) cut_of_site[index] = 0;
      own.insert(own.end(), cut.begin(), cut.end());
    }
  });

  std::vector<Columns> rows;
  for (const std::vector<Columns>& some : found) rows.insert(rows.end(), some.begin(), some.end());
  if (rows.empty()) return;
  for (int next = 0; std::int32_t& cut : cut_of_site) cut = cut < 0 ? -1 : next++;
  cut_of_site_ = upload(engine, cut_of_site);
  rows_ = upload(engine, rows);
}

Sites SubsetCuts::applied_to(Sites sites) const {
  sites.cut_of_site = static_cast<const std::int32_t*>(cut_of_site_.data());
  sites.cuts = static_cast<const Columns*>(rows_.data());
  return sites;
}

}  // namespace calotype::dic
