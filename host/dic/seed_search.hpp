// Finds where a few subsets went, with no guess: their patterns, turned and stretched in many ways,
// are correlated with the whole frame.
#pragma once

#include <span>
#include <vector>

#include "host/dic/images.hpp"

namespace calotype::dic {

class SeedSearch {
 public:
  /// Rising in cost: no change of shape; a turn or a stretch; both.
  static constexpr int tiers = 3;
  static constexpr int candidates = 3;

  explicit SeedSearch(Engine& engine);

  /// The seeds that a tier should get, if templates times pixels may come to `budget`.
  static int seeds_within(int tier, std::int64_t pixels, double budget);

  /// For each seed up to `candidates` starts, the best first.
  std::vector<std::vector<Affine>> run(int tier, const ReferencePlanes& reference,
                                       const Bordered& frame, std::span<const Pixel> seeds) const;

  /// The same within some tens of pixels of where `motion`, a map about `centre`, takes that. Gives
  /// only starts that match nearly as well as any could.
  std::vector<std::vector<Affine>> run_near(const Affine& motion, Pixel centre,
                                            const ReferencePlanes& reference, const Bordered& frame,
                                            std::span<const Pixel> seeds) const;

 private:
  /// `corner` is where the frame's first pixel lies.
  std::vector<std::vector<Affine>> find(const std::vector<Affine>& shapes,
                                        const ReferencePlanes& reference, const Bordered& frame,
                                        Pixel corner, std::span<const Pixel> seeds,
                                        float least_score) const;

  Engine* engine_;
  GeneratedKernel search_;
};

}  // namespace calotype::dic
