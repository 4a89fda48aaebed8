#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "calotype/convolve.hpp"

#include "host/convolve/region.hpp"
#include "runtime/engine.hpp"

namespace calotype::convolve {

/// One kernel model, applied wherever a frame has all of its taps.
class Convolution {
 public:
  struct Hooks {
    /// Called with each band of the target when it is finished (on a GPU: queued). On the CPU that
    /// happens on several threads at once, while the band is in cache.
    std::function<void(const Region& band)> after_band = {};
    Progress progress = {};
  };

  /// For one run, the time that a strategy takes to plan counts in choosing it.
  enum class Use : std::uint8_t { once, repeated };

  Convolution(Engine& engine, const KernelModel& model, bool normalize, Use use,
              ConvolveOptions::Strategy strategy = ConvolveOptions::Strategy::automatic);
  Convolution(Convolution&&) noexcept;
  Convolution& operator=(Convolution&&) noexcept;
  ~Convolution();

  /// The pixels for which `source` has every tap.
  Region reach(const Region& source) const;

  /// Fills each plane that both frames have, within reach(source.region), and leaves the rest of
  /// the target alone. The frames share no memory. Mask bits in `copied` are not spread.
  /// Returns the strategy that it took.
  ConvolveOptions::Strategy run(const Frame& source, const Frame& target, std::uint32_t copied,
                                const Hooks& hooks);

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace calotype::convolve
