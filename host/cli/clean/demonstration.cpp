#include <cmath>

#include "host/cli/clean/clean.hpp"
#include "host/io/clean/tables.hpp"
#include "host/io/fits/writer.hpp"
#include "host/scenes/radio_field.hpp"

namespace calotype::cli {
namespace {

/// With pixels of one arcsec, somewhere in the northern sky.
void write_image(const std::filesystem::path& path, const View& image) {
  io::fits::Header cards;
  cards.set("BUNIT", "JY/BEAM");
  for (const int axis : {1, 2}) {
    const bool is_ra = axis == 1;
    cards.set(fmt::format("CTYPE{}", axis), is_ra ? "RA---SIN" : "DEC--SIN");
    cards.set(fmt::format("CRPIX{}", axis), image.shape()[2 - axis] / 2.0 + 1);
    cards.set(fmt::format("CRVAL{}", axis), is_ra ? 150.0 : 30.0);
    cards.set(fmt::format("CDELT{}", axis), (is_ra ? -1 : 1) / io::arcseconds_per_degree);
  }
  ThreadPool alone(1);
  io::OutputSet files;
  io::fits::Writer writer(files.add(path), io::fits::Compression::none, alone);
  writer.add_image(cards, image);
  writer.finish();
  files.commit();
}

std::vector<Demonstration::Figure> figures(const Context& context,
                                           const scenes::RadioField& field) {
  Cleaner cleaner(context, {.threshold = 0.002});
  const CleanInput input{.dirty = field.dirty, .psf = field.double_psf};
  const Timing timing =
      time_warm_runs([&](const Progress&) { return outcome_of(cleaner.run(input)); }, 0.2);
  const Cleaned result = cleaner.run(input);
  double flux = 0;
  for (const float value : field.sky.span<float>()) flux += value;
  return {
      {"milliseconds_512", 1e3 * timing.median_seconds, "ms",
       "to clean 512 x 512 pixels to 2 mJy and restore them, memory to memory"},
      {"error_millijansky", 1e3 * restoration_error(context, result, field.sky, input.psf), "mJy",
       "rms of the restored image against the true sky at its resolution; the noise is 0.2"},
      {"flux_found_percent", 100 * io::figure_of(result, "flux") / flux, "%",
       "of the sky's flux is in the model; the array cannot see the widest emission"}};
}

}  // namespace

double restoration_error(const Context& context, const Cleaned& result, const View& sky,
                         const View& psf) {
  // Started from the true sky and given no iterations, restored - residual is sky * beam.
  const Cleaned truth =
      Cleaner(context, {.method = CleanOptions::Method::hogbom, .niter = 0})
          .run({.dirty = result.restored, .psf = psf, .model = sky, .beam = result.beam});
  const std::span<float> found = result.restored.span<float>();
  const std::span<float> restored = truth.restored.span<float>();
  const std::span<float> residual = truth.residual.span<float>();
  double squares = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    const double error = found[at] - (restored[at] - residual[at]);
    squares += error * error;
  }
  return std::sqrt(squares / found.size());
}

Demonstration demonstrate_clean(const Context& context, const std::filesystem::path& folder) {
  const scenes::RadioField field = scenes::radio_field(512);
  const std::string dirty = "clean/dirty.fits";
  const std::string psf = "clean/psf.fits";
  write_image(folder / dirty, field.dirty);
  write_image(folder / psf, field.double_psf);

  return {.summary =
              "CLEAN for radio astronomy: it finds the sky behind an interferometer's image, in "
              "which every source is spread over the whole field.",
          .figures = figures(context, field),
          .examples = {
              {"Multi-scale, with no options",
               "Points and broad clouds, seen by 64 antennas. It finds its own scales, mask and "
               "depth.",
               {"clean", dirty, "--psf", psf, "-o", "clean/multiscale", "--plot"},
               dirty,
               "clean/multiscale.png",
               "clean/multiscale-components.csv"},
              {"Hogbom",
               "Points alone take many more iterations, and leave the clouds in the residual.",
               {"clean", dirty, "--psf", psf, "--method", "hogbom", "--threshold", "0.005", "-o",
                "clean/hogbom", "--plot"},
               dirty,
               "clean/hogbom.png",
               "clean/hogbom-components.csv"}}};
}

}  // namespace calotype::cli
