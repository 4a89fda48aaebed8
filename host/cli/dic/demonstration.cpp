#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/measures.hpp"
#include "host/cli/dic/workloads.hpp"
#include "host/io/picture.hpp"

namespace calotype::cli {
namespace {

constexpr int plate_width = 640;
constexpr int plate_height = 400;
constexpr Annulus hole{320, 200, 0, 60};

/// Kirsch's solution for a plate with a hole, stretched by 1% along x far from it.
Point2 plate_motion(Point2 at) {
  constexpr double poisson = 0.3;
  constexpr double kappa = (3 - poisson) / (1 + poisson);
  const double angle = std::atan2(at.y - hole.y, at.x - hole.x);
  const double distance = std::hypot(at.x - hole.x, at.y - hole.y) / hole.outer;
  // Within the hole the motion only has to be invertible.
  const double r = std::max(distance, 1.0);
  const double scale = 0.01 * hole.outer / (kappa + 1) * distance / r;
  const double third = 2 / r - 2 / (r * r * r);
  return {scale * ((kappa + 1) * (r + 2 / r) * std::cos(angle) + third * std::cos(3 * angle)),
          scale * (((kappa - 3) * r + 2 * (1 - kappa) / r) * std::sin(angle) +
                   third * std::sin(3 * angle))};
}

void blacken_hole(const View& image, const scenes::Origin& origin) {
  const double reach = 1.1 * hole.outer;
  for (auto y = std::lround(hole.y - reach); y < std::lround(hole.y + reach); ++y) {
    for (auto x = std::lround(hole.x - reach); x < std::lround(hole.x + reach); ++x) {
      const Point2 from = origin({static_cast<double>(x), static_cast<double>(y)});
      if (std::hypot(from.x - hole.x, from.y - hole.y) < hole.outer) {
        image.at<std::uint8_t>(y, x) = 0;
      }
    }
  }
}

std::vector<Demonstration::Figure> figures(const Context& context, const ImagePair& plate,
                                           const View& mask) {
  Correlator correlator(context, {.step = 4});
  const auto solve = [&] { return correlate(correlator, plate, {.mask = mask}); };
  const Timing timing = time_warm_runs([&](const Progress&) { return outcome_of(solve()); }, 0.1);
  const DicField field = solve();
  const std::int64_t wanted = field.report.count("points") - field.report.count("masked");
  return {{"milliseconds_640x400", 1e3 * timing.median_seconds, "ms",
           fmt::format("to correlate {} points of the plate, memory to memory", wanted)},
          {"error_pixels", errors_of(field, plate_motion).rms, "px",
           "rms of u and v against the truth, up to the rim of the hole"},
          {"valid_percent", 100.0 * field.report.count("ok") / wanted, "%",
           "of the points on the plate are valid"}};
}

/// A speckled plane that turns by 15 degrees a frame while it drifts.
void write_turning_frames(io::OutputSet& files, const std::filesystem::path& folder) {
  constexpr int side = 240;
  for (int frame = 0; frame < 5; ++frame) {
    const scenes::Motion motion =
        scenes::rigid_motion({110, 120}, 15.0 * frame, {5.0 * frame, -2.0 * frame});
    io::write_png(files.add(folder / fmt::format("{}.png", frame)),
                  scenes::speckles(side, side, {}, scenes::origin_under(motion)));
  }
}

}  // namespace

Demonstration demonstrate_dic(const Context& context, const std::filesystem::path& folder) {
  const ImagePair plate = synthetic_pair(plate_width, plate_height, plate_motion);
  blacken_hole(plate.reference, [](Point2 at) { return at; });
  blacken_hole(plate.frame, scenes::origin_under(plate_motion));
  const Domain holes[]{hole};
  const Array mask = mask_of({}, holes, plate_width, plate_height);

  const std::string unloaded = "dic/unloaded.png";
  const std::string loaded = "dic/loaded.png";
  io::OutputSet files;
  io::write_png(files.add(folder / unloaded), plate.reference);
  io::write_png(files.add(folder / loaded), plate.frame);
  write_turning_frames(files, folder / "dic/turning");
  files.commit();

  return {.summary =
              "Digital image correlation: the displacement and strain of a speckled specimen, and "
              "the shift and angle of patches, through a series of frames.",
          .figures = figures(context, plate, mask),
          .examples = {
              {"Displacement",
               "A plate with a hole, stretched by 1%. Subsets at the rim use only the plate.",
               {"dic", unloaded, loaded, "--step", "4", "--hole-annulus",
                fmt::format("{},{},0,{}", hole.x, hole.y, hole.outer), "-o", "dic/plate", "--plot"},
               loaded,
               "dic/plate/loaded.dic.png",
               "dic/plate/loaded.csv"},
              {"Strain",
               "From the saved displacements. It gathers above and below the hole.",
               {"strain", "dic/plate", "--window", "5", "--plot"},
               "dic/plate/loaded.csv",
               "dic/plate/loaded.strain.png",
               "dic/plate/loaded.strain.csv"},
              {"Tracking",
               "Six wedges of a ring, followed through a turn of 60 degrees with no guess.",
               {"track", "dic/turning/0.png", "dic/turning", "--annulus", "110,120,35,90,1,6",
                "--model", "uvq", "-o", "dic/ring", "--plot"},
               "dic/turning/4.png",
               "dic/ring/track.png",
               "dic/ring/track.csv"}}};
}

}  // namespace calotype::cli
