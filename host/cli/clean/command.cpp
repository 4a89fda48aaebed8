#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <cmath>

#include "host/clean/options.hpp"
#include "host/cli/clean/clean.hpp"
#include "host/cli/clean/jobs.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/natural_order.hpp"
#include "host/cli/common/pipeline_command.hpp"
#include "host/common/text_lists.hpp"
#include "host/io/clean/tables.hpp"
#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

using Files = io::ObservationSource::Files;

constexpr auto wrong_call = Error::Kind::invalid_option;

/// The file of that name, or else those that it matches as a shell pattern, in natural order.
Files files_of(const std::string& name) {
  if (name.empty()) return {};
  if (std::error_code ignored; std::filesystem::exists(name, ignored)) return {name};
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  const bool any = glob(name.c_str(), 0, nullptr, &found) == 0;
  std::vector<std::string> names{name};
  if (any) names.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  sort_naturally(names);
  return {names.begin(), names.end()};
}

/// The files of a pattern. If there is one for each dirty file, and those are numbered or named
/// like them, the first by name goes with the first by name, whatever order those were given in.
Files files_beside(const Files& dirty, const std::string& name) {
  Files files = files_of(name);
  if (files.size() != dirty.size()) return files;
  const std::vector<std::string> own(files.begin(), files.end());
  std::vector<std::string> others(dirty.begin(), dirty.end());
  sort_naturally(others);
  const bool numbered = std::ranges::all_of(
      others, [&](const std::string& other) { return differ_in_digits_alone(other, others[0]); });
  if (!numbered && varying_parts(own) != varying_parts(others)) return files;
  for (std::size_t index = 0; index < files.size(); ++index) {
    files[index] = own[std::ranges::find(others, dirty[index].native()) - others.begin()];
  }
  return files;
}

std::optional<io::SkyBeam> parse_beam(const std::string& text) {
  if (text.empty()) return {};
  std::vector<double> numbers = parse_numbers(text, "--beam");
  if (numbers.size() == 1) numbers = {numbers[0], numbers[0], 0};
  if (numbers.size() == 3) {
    const io::SkyBeam beam{numbers[0] / io::arcseconds_per_degree,
                           numbers[1] / io::arcseconds_per_degree, numbers[2]};
    if (beam.is_valid()) return beam;
  }
  fail(wrong_call, "--beam must be one width or MAJ,MIN,PA, with MAJ >= MIN > 0, not '{}'", text);
}

io::PixelBox parse_box(const std::string& text) {
  const std::vector<double> at = parse_numbers(text, "--box");
  const auto is_pixel = [](double place) {
    return place >= 0 && place < 1e9 && place == std::floor(place);
  };
  if (at.size() != 4 || !std::ranges::all_of(at, is_pixel) || at[2] < at[0] || at[3] < at[1]) {
    fail(wrong_call, "--box must be X0,Y0,X1,Y1 with 0 <= X0 <= X1 and 0 <= Y0 <= Y1, not '{}'",
         text);
  }
  return {std::llround(at[0]), std::llround(at[1]), std::llround(at[2]), std::llround(at[3])};
}

class CleanCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "clean",
        .summary = "Deconvolve a radio image or cube with multi-scale or Hogbom CLEAN",
        .example =
            "calotype clean dirty.fits --psf psf.fits -o m87 --plot\n"
            "calotype clean ch-0*-dirty.fits --psf 'ch-0*-psf.fits' -o cube --threshold 0.002",
        .synopsis = "calotype clean DIRTY... --psf FITS -o PREFIX [OPTIONS]",
        .details =
            "It writes PREFIX-model.fits, -residual.fits, -image.fits, -components.csv and\n"
            "-planes.csv. Several dirty files are the channels of one cube; a quoted pattern "
            "names\n"
            "a PSF, mask, model or noise map for each. A PSF of twice the image's size is best."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(options_);
    all.emplace_back("beam", beam_, "MAJ,MIN,PA or one width",
                     "the restoring beam, in arcsec and degrees; else the header's, else a fit");
    all.emplace_back("fit_beam", source_.fit_beam, "fit the beam even if a header states one");
    all.emplace_back("common_beam", source_.common_beam,
                     "restore all planes with one beam that holds each one's own");
    all.emplace_back("join_channels", join_channels_,
                     "search the mean of the channels; the cube must fit in memory");
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.empty()) fail(wrong_call, "name a dirty image");
    if (psf_.empty()) fail(wrong_call, "name the point spread function, with --psf");
    if (!beam_.empty() && source_.fit_beam) fail(wrong_call, "give --beam or --fit-beam, not both");
    if (!output().empty() && !output().has_filename()) {
      fail(wrong_call, "-o is the start of the results' names, such as {}field", output().string());
    }
    source_.dirty.clear();
    for (const std::string& argument : call.arguments) {
      if (call.arguments.size() > 1 && stem_of(argument).ends_with("psf")) {
        fail(wrong_call, "{} is among the dirty images; put the pattern after --psf in quotes",
             argument);
      }
      std::ranges::copy(files_of(argument), std::back_inserter(source_.dirty));
    }
    source_.psf = files_beside(source_.dirty, psf_);
    source_.mask = files_beside(source_.dirty, mask_);
    source_.model = files_beside(source_.dirty, model_);
    source_.noise = files_beside(source_.dirty, noise_);
    source_.boxes.resize(boxes_.size());
    std::ranges::transform(boxes_, source_.boxes.begin(), parse_box);
    source_.beam = parse_beam(beam_);
    // A source list can describe points and Gaussians only.
    if (outputs_.source_list) options_.shape = CleanOptions::Shape::gaussian;
    options_ = clean::resolved(options_);
    outputs_.prefix = output();
    outputs_.restored = options_.restore;
    outputs_.plot = call.plot;
    outputs_.history = history();

    Item item{source_.dirty, outputs_.paths()};
    for (const Files* files : {&source_.psf, &source_.mask, &source_.model, &source_.noise}) {
      item.inputs.insert(item.inputs.end(), files->begin(), files->end());
    }
    return {item};
  }

  Read plan(const Context& context) const override {
    const auto cleaner = std::make_shared<Cleaner>(context, options_);
    return [this, cleaner](const Item&, ThreadPool& threads) {
      CleanJob job{cleaner, stored_ ? stored_->observation : nullptr, outputs_, stored_};
      if (!job.observation) job.observation = std::make_shared<io::Observation>(source_, threads);
      if (outputs_.source_list) io::check_for_sky_model(*job.observation);
      const io::Cube& dirty = job.observation->dirty();
      const bool joined = join_channels_ && dirty.channels() > 1;
      return dirty.planes() == 1 || joined ? read_whole(job, threads) : stream_planes(job);
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    parser.add_text("psf", "FITS", psf_, "the point spread function, of any size (required)");
    parser.add_text("mask", "FITS", mask_, "components lie only where this is finite and not 0");
    parser.add_texts("box", "X0,Y0,X1,Y1", boxes_,
                     "pixels, from 0, where components may lie; repeat it for more boxes");
    parser.add_text("model", "FITS", model_, "a model to start from, in Jy a pixel");
    parser.add_text("noise", "FITS", noise_, "the noise of each pixel, to weight the search by");
    parser.add({"source_list", outputs_.source_list,
                "also write PREFIX-sources.txt, a sky model; implies --shape gaussian"});
  }

  std::string input_roles() const override {
    return fmt::format("{}|{}|{}|{}|{}", psf_, mask_, model_, noise_, fmt::join(boxes_, ","));
  }

  bool has_parts() const override {
    try {
      ThreadPool alone(1);
      const io::Cube dirty(source_.dirty, alone);
      const bool joined = join_channels_ && dirty.channels() > 1;
      return dirty.planes() > 1 && !joined && !outputs_.source_list;
    } catch (const Error&) {
      return false;  // The read step reports it.
    }
  }

  void do_parts(Team& team, const Call& call, const Item& item) override {
    const PlaneStore store(output(), recipe_for(item));
    if (team.leads() && !resumes()) store.clear();
    stored_ = store_planes(team, call, source_, options_, store);
  }

 private:
  std::string history() {
    std::string line = fmt::format("Calotype {}: clean", capabilities(false).version);
    for (const Option& option : options()) {
      if (!option.text().empty()) line += fmt::format(" {}={}", option.name(), option.text());
    }
    return line;
  }

  CleanOptions options_;
  io::ObservationSource source_;
  CleanOutputs outputs_;
  std::string psf_;
  std::string mask_;
  std::string model_;
  std::string noise_;
  std::vector<std::string> boxes_;
  std::string beam_;
  bool join_channels_ = false;
  std::optional<StoredCube> stored_;
};

}  // namespace

std::unique_ptr<Command> make_clean_command() { return std::make_unique<CleanCommand>(); }

}  // namespace calotype::cli
