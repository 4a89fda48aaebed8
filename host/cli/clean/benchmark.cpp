#include "host/cli/clean/clean.hpp"
#include "host/cli/clean/workloads.hpp"
#include "host/scenes/radio_field.hpp"

namespace calotype::cli {
namespace {

constexpr std::int64_t side = 1024;

Cleaned restored(const Context& context, const View& dirty, const View& psf) {
  CleanOptions options = multiscale_workload();
  options.restore = true;
  return Cleaner(context, options).run({dirty, psf});
}

/// The root mean square of the restored image less the sky under the same beam, in mJy.
double restored_error(const Context& context, bool double_psf) {
  const scenes::RadioField field = scenes::radio_field(side);
  const View psf = double_psf ? View(field.double_psf) : field.psf();
  return 1e3 * restoration_error(context, restored(context, field.dirty, psf), field.sky, psf);
}

double planes_of_memory(const Context& context) {
  const scenes::RadioField field = scenes::radio_field(side);
  restored(context, context.copy_to_device(field.dirty), context.copy_to_device(field.psf()));
  const MemoryUse use = context.memory_use();
  const bool on_host = context.device().location.is_host();
  return static_cast<double>(on_host ? use.peak_host_bytes : use.peak_device_bytes) /
         field.dirty.bytes();
}

}  // namespace

Benchmark clean_benchmark() {
  using enum Devices;
  using enum Residence;
  const auto multiscale = [](std::int64_t pixels, int planes = 1) {
    return cleaning(pixels, multiscale_workload(), device, planes);
  };
  const auto hogbom = [](std::int64_t pixels) { return cleaning(pixels, hogbom_workload(), host); };
  const CleanOptions points{
      .method = CleanOptions::Method::hogbom, .threshold = 0.01, .restore = false};
  Benchmark table;
  table.timed = {
      {{"F512", cpu, multiscale(512)}, "WSClean", Speedups{854, 15, 30}},
      {{"F1024", cpu, multiscale(1024)}, "WSClean", Speedups{3152, 15, 30}},
      {{"F2048", cpu, multiscale(2048)}, "WSClean", Speedups{19183, 15, 30}},
      {{"F1024-points", cpu, cleaning(1024, points, host)}, "WSClean", Speedups{393, 2, 4}},
      {{"F1024-hogbom", cpu, hogbom(1024)}, "WSClean", Speedups{244, 3, 5}},
      {{"F4096-hogbom", cpu, hogbom(4096)}, "ASKAP", Speedups{5700, 8, 20}},
      {{"F1024-hogbom", cuda, hogbom(1024)}, "NVIDIA", Limits{31.2, 6, 3}},
      {{"F4096-hogbom", cuda, hogbom(4096)}, "NVIDIA", Limits{162, 20, 10}},
      {{"F1024-resident", cuda, multiscale(1024)}, "WSClean, 16 threads", Limits{6541, 50, 10}},
      {{"F2048-resident", cuda, multiscale(2048)}, "WSClean, 16 threads", Limits{20000, 120, 25}},
      {{"64xF512-resident", cuda, multiscale(512, 64)},
       "WSClean, 16 threads",
       Limits{105280, 250, 40}},
  };
  table.measured = {
      {"restored-error",
       "mJy",
       [](const Context& on) { return restored_error(on, false); },
       "WSClean",
       {1.003, 0.95, 0.85}},
      {"double-psf-error",
       "mJy",
       [](const Context& on) { return restored_error(on, true); },
       "WSClean",
       {1.003, 0.5, 0.4}},
      {"F1024-memory", "x", planes_of_memory, "the limit", {40, 40}},
  };
  table.notes = {
      "clean: each run starts from the PSF, and does not restore. Hogbom is batched.",
      "clean: Radler at its fastest is at most 6.5 times WSClean, so 15x is over twice that too.",
      "clean: memory is in image planes, with the inputs and the restored image.",
  };
  return table;
}

}  // namespace calotype::cli
