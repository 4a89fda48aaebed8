#include <algorithm>

#include "host/cli/common/items.hpp"
#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/lines/lines.hpp"
#include "host/cli/lines/survey.hpp"
#include "host/common/text_lists.hpp"
#include "host/io/image.hpp"
#include "host/io/lines/pictures.hpp"
#include "host/io/lines/read_model.hpp"
#include "host/io/lines/write_lines.hpp"
#include "runtime/fail.hpp"
#include "runtime/progress.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto wrong_call = Error::Kind::invalid_option;

struct Format {
  const char* name;
  void (*write)(io::OutputFile&, const io::LineExport&);
};

constexpr auto formats = std::to_array<Format>({{"lines.obj", io::write_lines_obj},
                                                {"lines.ply", io::write_lines_ply},
                                                {"lines.txt", io::write_lines_txt},
                                                {"lines.stl", io::write_lines_stl},
                                                {"lines.tracks.csv", io::write_line_tracks}});
constexpr const char* overlay_name = "lines.overlay.png";
constexpr const char* view_name = "lines.view.png";

std::optional<io::ImageSize> parse_size(std::string text) {
  if (text.empty()) return {};
  std::ranges::replace(text, 'x', ',');
  const std::vector<double> sides = parse_numbers(text, "--image-size");
  const auto is_side = [](double side) {
    return side >= 1 && side <= max_image_side && side == static_cast<int>(side);
  };
  if (sides.size() != 2 || !std::ranges::all_of(sides, is_side)) {
    fail(wrong_call, "--image-size must be W,H in whole pixels, not '{}'", text);
  }
  return io::ImageSize{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

bool is_output(const fs::path& name) {
  return name == overlay_name || name == view_name ||
         std::ranges::any_of(formats, [&](const Format& format) { return name == format.name; });
}

/// Which files the model names is not known before it is read, so --resume watches all that it may.
void add_possible_inputs(Item& item, const fs::path& folder, const PathFilter& wanted) {
  std::set<fs::path> files;
  std::error_code error;
  const auto how = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(folder, how, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    if (wanted(path) && !is_output(path.filename())) files.insert(path);
  }
  item.inputs.insert(item.inputs.end(), files.begin(), files.end());
}

[[noreturn]] void refuse_as_empty(const Report& report) {
  std::string message = "no line was found";
  for (const auto& [name, stage] : report.words) {
    if (name == "emptied") message += fmt::format(": the stage '{}' left nothing", stage);
  }
  for (const char* lead = ". Counts:"; const auto& [name, value] : report.counts) {
    message += fmt::format("{} {} {}", std::exchange(lead, ","), value, name);
  }
  for (const std::string& warning : report.warnings) message += "\n  " + warning;
  throw Error(Error::Kind::invalid_input, message);
}

/// n x 6: the ends of every piece.
Array pieces_of(const Lines& result) {
  std::int64_t count = 0;
  for (const Line3d& line : result.lines) count += std::ssize(line.pieces);
  Array ends(DType::f64, {count, 6});
  auto* next = ends.pointer<double>();
  for (const Line3d& line : result.lines) {
    for (const auto& [from, to] : line.pieces) {
      next = std::ranges::copy(to, std::ranges::copy(from, next).out).out;
    }
  }
  return ends;
}

struct Stages {
  SegmentDetector detector;
  LineReconstructor reconstructor;
  std::unique_ptr<SegmentCache> cache;
};

class LinesCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "lines",
        .summary = "Reconstruct 3D line segments from posed photographs",
        .example =
            "calotype lines --model sparse/0 --images images -o out --plot\n"
            "calotype lines --model model.nvm --segments found --image-size 3072,2304 -o out",
        .synopsis = "calotype lines --model PATH (--images DIR | --segments DIR) -o DIR [OPTIONS]",
        .details =
            "The model is COLMAP's, as text or binary, or an NVM, Bundler or OpenMVG file. It\n"
            "writes DIR/lines.obj, .ply, .txt, .stl (solid tubes, for mesh viewers) and\n"
            ".tracks.csv. Detected segments are kept in DIR/segment-cache, so a rerun is quick.\n"
            "The centre of the first pixel is (0.5, 0.5), as in COLMAP."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(detection_);
    std::ranges::move(describe(reconstruction_), std::back_inserter(all));
    all.emplace_back("image_size", image_size_, "W,H",
                     "of the images that given segments were found in; NVM and Bundler need it");
    all.emplace_back("skip_missing", source_.skip_missing,
                     "go on without images or segment files that are missing or unreadable");
    all.emplace_back("tube_radius", tube_radius_, Option::Range{1e-12, 1e12},
                     "of the STL's tubes, in the model's units; else from the scene's size");
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    check(call);
    source_.image_size = parse_size(image_size_);
    plot_ = call.plot;
    Item item{.inputs = {source_.model}, .outputs = {}};
    std::ranges::copy(io::model_files(source_.model), std::back_inserter(item.inputs));
    if (!source_.list.empty()) item.inputs.emplace_back(source_.list);
    add_possible_inputs(item, source_.images, io::has_image_extension);
    add_possible_inputs(item, source_.segments, [](const fs::path& path) {
      return path.extension() == ".txt" || path.extension() == ".csv";
    });
    item.outputs.reserve(formats.size() + 2);
    for (const Format& format : formats) item.outputs.push_back(output() / format.name);
    if (plot_)
      item.outputs.insert(item.outputs.end(), {output() / overlay_name, output() / view_name});
    return {item};
  }

  Read plan(const Context& context) const override { return plan_for(context, true); }

 protected:
  void declare_files(Parser& parser) override {
    parser.add_text("model", "PATH", source_.model, "the SfM model's folder or file (required)");
    parser.add_text("images", "DIR", source_.images, "the folder of the photographs");
    parser.add_text("segments", "DIR", source_.segments,
                    "your own 2D segments: NAME.txt or STEM.txt, with x1 y1 x2 y2 in each row");
    parser.add_text("list", "FILE", source_.list,
                    "Bundler's list of images, if it is not beside the model");
    parser.add({"cache", use_cache_, "reuse and keep detected segments in the output folder"});
  }

  std::string input_roles() const override { return source_.images + '|' + source_.segments; }

  Read plan_to_write(const Context& context, const Call& /*call*/) override {
    return plan_for(context, false);
  }

 private:
  void check(const Call& call) const {
    if (source_.model.empty()) {
      fail(wrong_call,
           "an SfM model is needed, with the cameras' poses: run structure from motion, such as "
           "COLMAP, on the images, and name its result with --model");
    }
    if (!call.arguments.empty()) {
      fail(wrong_call, "'{}' belongs to no option; name folders with --images or --segments",
           call.arguments.front());
    }
    if (!source_.segments.empty()) return;
    if (source_.images.empty()) fail(wrong_call, "give --images or --segments");
    if (!image_size_.empty()) fail(wrong_call, "--image-size needs --segments");
    if (reconstruction_.undistorted_segments) {
      fail(wrong_call, "--undistorted-segments needs --segments");
    }
  }

  /// A timed run has its photographs decoded beforehand, and no cache.
  Read plan_for(const Context& context, bool timed) const {
    const auto stages = std::make_shared<Stages>(Stages{
        SegmentDetector(context, detection_), LineReconstructor(context, reconstruction_), {}});
    if (use_cache_ && !timed) {
      stages->cache = std::make_unique<SegmentCache>(output() / "segment-cache", detection_);
    }
    return [=, this](const Item& item, ThreadPool& threads) -> Compute {
      const auto survey = std::make_shared<Survey>(source_, threads);
      if (timed) {
        survey->decode_ahead(threads);
      } else {
        check_outputs({Item{survey->files(), item.outputs}});
      }
      return [=, this](const Progress& progress) { return compute(*stages, survey, progress); };
    };
  }

  Outcome compute(Stages& stages, const std::shared_ptr<Survey>& survey,
                  const Progress& progress) const {
    const Stopwatch watch;
    const bool detects = source_.segments.empty();
    const double split = detects ? 0.7 : 0;
    std::vector<Segments> segments =
        survey->segments(stages.detector, stages.cache.get(), part_of(progress, 0, split));
    const double detection_seconds = watch.seconds();
    Lines result = stages.reconstructor.run(survey->model(), segments, part_of(progress, split, 1));
    Report& report = result.report;
    if (detects) report.seconds.insert(report.seconds.begin(), {"detection", detection_seconds});
    survey->add_to(report, segments);
    if (result.lines.empty()) refuse_as_empty(report);

    Outcome outcome{report, {pieces_of(result)}};
    outcome.write = [this, survey, found = std::move(segments), lines = std::move(result.lines)](
                        io::OutputSet& files, ThreadPool& threads) {
      const SfmModel& model = survey->model();
      const io::LineExport from{lines,
                                model,
                                found,
                                threads,
                                reconstruction_.undistorted_segments,
                                tube_radius_.value_or(0)};
      for (const Format& format : formats) format.write(files.add(output() / format.name), from);
      if (!plot_) return;
      const int image = io::best_seen_image(lines, model);
      io::write_lines_overlay(files.add(output() / overlay_name), lines, model, image,
                              survey->photograph(image));
      io::write_lines_view(files.add(output() / view_name), lines, model);
    };
    return outcome;
  }

  SegmentOptions detection_;
  LineOptions reconstruction_;
  SurveySource source_;
  std::string image_size_;
  std::optional<double> tube_radius_;
  bool use_cache_ = true;
  bool plot_ = false;
};

}  // namespace

std::unique_ptr<Command> make_lines_command() { return std::make_unique<LinesCommand>(); }

}  // namespace calotype::cli
