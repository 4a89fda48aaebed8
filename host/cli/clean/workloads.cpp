#include "host/cli/clean/workloads.hpp"

#include "host/cli/clean/clean.hpp"
#include "host/scenes/radio_field.hpp"

namespace calotype::cli {

CleanOptions multiscale_workload() { return {.threshold = 0.01, .beam_size = 5, .restore = false}; }

CleanOptions hogbom_workload() {
  return {.method = CleanOptions::Method::hogbom, .niter = 1000, .restore = false};
}

std::function<Compute(const Context&)> cleaning(std::int64_t side, const CleanOptions& options,
                                                Residence residence, int planes) {
  return [=](const Context& context) -> Compute {
    const scenes::RadioField field = scenes::radio_field(side);
    const Context owner = residence == Residence::device ? context : Context();
    const Array dirty = owner.copy_to_device(field.dirty);
    const Array psf = owner.copy_to_device(field.psf());
    const auto cleaner = std::make_shared<Cleaner>(context, options);
    return [=](const Progress&) {
      Outcome outcome;
      cleaner->for_each_plane(planes, [&](std::int64_t plane, Cleaner& lane) {
        const Cleaned result = lane.run({dirty, psf});
        if (plane == 0) outcome = outcome_of(result);
      });
      return outcome;
    };
  };
}

}  // namespace calotype::cli
