#include "host/cli/edges/outputs.hpp"

#include <algorithm>

#include "host/io/npy.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

enum class Part { edgels, contours, curvelets, maps };

struct Candidate {
  std::string_view format;  ///< Empty for the files that no format is needed for.
  Part part;
  EdgeOutput output;
};

/// Writes the array that the chain of members leads to.
template <class... Members>
auto npy(Members... members) {
  return [=](io::OutputFile& file, const io::EdgeExport& from) {
    io::write_npy(file, (from.edges.*....*members));
  };
}

const std::vector<Candidate>& candidates() {
  using enum Part;
  static const std::vector<Candidate> all{
      {"csv", edgels, {".edgels.csv", io::write_edgels_csv}},
      {"csv", contours, {".contours.csv", io::write_contours_csv}},
      {"csv", curvelets, {".curvelets.csv", io::write_curvelets_csv}},
      {"npy", edgels, {".edgels.npy", npy(&Edges::edgels)}},
      {"npy", contours, {".contour_members.npy", npy(&Edges::contours, &Contours::members)}},
      {"npy", contours, {".contour_starts.npy", npy(&Edges::contours, &Contours::starts)}},
      {"npy", contours, {".contour_closed.npy", npy(&Edges::contours, &Contours::closed)}},
      {"npy", curvelets, {".curvelet_members.npy", npy(&Edges::curvelets, &Curvelets::members)}},
      {"npy", curvelets, {".curvelet_fits.npy", npy(&Edges::curvelets, &Curvelets::fits)}},
      {"toed", edgels, {".toed.txt", io::write_toed_edgels}},
      {"toed", curvelets, {".chain.txt", io::write_toed_chains}},
      {"toed", curvelets, {".info.txt", io::write_toed_fits}},
      {"edg", edgels, {".edg", io::write_edg}},
      {"cem", contours, {".cem", io::write_cem}},
      {"svg", edgels, {".svg", io::write_edges_svg}},
      {"png", edgels, {".overlay.png", io::write_edges_overlay}},
      {"", maps, {".gradient_x.npy", npy(&Edges::maps, &EdgeMaps::gradient_x)}},
      {"", maps, {".gradient_y.npy", npy(&Edges::maps, &EdgeMaps::gradient_y)}},
      {"", maps, {".magnitude.npy", npy(&Edges::maps, &EdgeMaps::magnitude)}},
      {"", maps, {".orientation.npy", npy(&Edges::maps, &EdgeMaps::orientation)}},
      {"", maps, {".edgel_x.npy", npy(&Edges::maps, &EdgeMaps::edgel_x)}},
      {"", maps, {".edgel_y.npy", npy(&Edges::maps, &EdgeMaps::edgel_y)}},
  };
  return all;
}

}  // namespace

std::vector<EdgeOutput> edge_outputs(const EdgeOptions& options,
                                     const std::vector<std::string>& formats, bool plot) {
  std::vector<std::string_view> chosen(formats.begin(), formats.end());
  for (const std::string_view format : chosen) {
    if (std::ranges::count(candidates(), format, &Candidate::format) == 0) {
      fail(Error::Kind::invalid_option, "--format must be {}, not '{}'", edge_format_names, format);
    }
  }
  chosen.emplace_back("");
  if (plot) chosen.emplace_back("png");

  std::vector<EdgeOutput> outputs;
  const auto add_part = [&](Part part) {
    const std::size_t before = outputs.size();
    for (const Candidate& candidate : candidates()) {
      if (candidate.part == part && std::ranges::count(chosen, candidate.format) > 0) {
        outputs.push_back(candidate.output);
      }
    }
    // What was asked for is never dropped because the chosen formats have no place for it.
    if (outputs.size() == before && part != Part::edgels) {
      outputs.push_back(std::ranges::find(candidates(), part, &Candidate::part)->output);
    }
  };
  add_part(Part::edgels);
  if (options.contours) add_part(Part::contours);
  if (options.curvelets) add_part(Part::curvelets);
  if (options.maps) add_part(Part::maps);
  return outputs;
}

bool is_edge_output(const std::filesystem::path& path) {
  return std::ranges::any_of(candidates(), [&](const Candidate& candidate) {
    return path.native().ends_with(candidate.output.suffix);
  });
}

}  // namespace calotype::cli
