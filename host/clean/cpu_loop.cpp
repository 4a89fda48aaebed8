#include "host/clean/cpu_loop.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/clean/loop_twin.hpp"
#include "host/clean/sharing_trial.hpp"
#include "kernels/clean.hpp"

namespace calotype::clean {
namespace {

class Columns {
 public:
  void add(const Segment& segment, int entry) {
    if (count_ == std::ssize(x_)) {
      for (auto* column : {&x_, &y_, &entry_})
        column->resize(count_ + SegmentRun::alignment, SegmentRun::nowhere);
    }
    x_[count_] = segment.x;
    y_[count_] = segment.y;
    entry_[count_++] = entry;
    shift_ = segment.shift;
  }

  bool empty() const { return count_ == 0; }
  SegmentRun run() const { return {x_.data(), y_.data(), entry_.data(), count_, shift_}; }

 private:
  std::vector<std::int32_t> x_, y_, entry_;
  int count_ = 0;
  int shift_ = 0;
};

/// One thread's, on a cache line of its own.
struct alignas(64) Share {
  std::vector<Columns> scales;
  Pick best = {};
};

/// The first of equal scores wins.
Pick better_of(Pick a, Pick b) {
  return a.score > b.score || (a.score == b.score && a.entry < b.entry) ? a : b;
}

std::vector<Share> deal(const ComponentLoop& loop, int count) {
  std::vector<Share> shares(count, Share{std::vector<Columns>(loop.scales)});
  for (int entry = 0; entry < loop.entries; entry += Segment::points) {
    const Segment& segment = loop.segments[entry / Segment::points];
    shares[entry / block_entries % count].scales[segment.scale].add(segment, entry);
  }
  return shares;
}

}  // namespace

void run_loop(Engine& engine, const ComponentLoop& loop) {
  const auto subtract = CALOTYPE_TWIN(engine.profile(), subtract_term);
  const auto search = CALOTYPE_TWIN(engine.profile(), best_entry);
  const int least_share = engine.knob(kernels::clean_loop, "least_share") * Segment::points;
  const int count = std::clamp(loop.entries / least_share, 1, engine.threads().size());
  std::vector<Share> shares = deal(loop, count);

  SharingTrial trial;
  float lowest = INFINITY;
  Pick best = search(loop, 0, 1);
  for (int iteration = 0;; ++iteration) {
    lowest = std::min(lowest, best.score);
    if (loop.ends(iteration, best, loop.sum_at(best.entry), lowest, *loop.end)) return;
    loop.picks[iteration] = best;
    Segment source = loop.segments[best.entry / Segment::points];
    source.x += best.entry % Segment::points << source.shift;
    float* const fluxes = loop.fluxes + std::int64_t{iteration} * loop.channels;
    for (int channel = 0; channel < loop.channels; ++channel)
      fluxes[channel] = loop.flux(channel, best.entry, source.scale);

    const auto iterate = [&](std::int64_t index, int) {
      Share& share = shares[index];
      for (std::int64_t channel = 0; channel < loop.channels; ++channel) {
        const CrossTerm* const terms =
            loop.terms + (channel * loop.scales + source.scale) * loop.scales;
        for (int scale = 0; scale < loop.scales; ++scale) {
          if (share.scales[scale].empty()) continue;
          subtract(terms[scale], source, fluxes[channel], share.scales[scale].run(),
                   loop.values + channel * loop.entries);
        }
      }
      share.best = search(loop, static_cast<int>(index), count);
    };
    if (trial.shares_next()) {
      engine.threads().parallel_for(count, iterate);
    } else {
      for (int index = 0; index < count; ++index) iterate(index, 0);
    }
    best = {0, 0};
    for (const Share& share : shares) best = better_of(best, share.best);
  }
}

}  // namespace calotype::clean
