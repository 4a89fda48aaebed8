#include <optional>

#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/records.hpp"
#include "host/cli/dic/shapes.hpp"
#include "host/cli/dic/track_series.hpp"
#include "host/cli/dic/workloads.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr const char* report_file = "track.csv";
constexpr const char* points_file = "track.points.csv";
constexpr const char* settings_file = "track.json";
constexpr const char* outlines_file = "track.png";
constexpr const char* shifts_file = "track.shift.png";
constexpr const char* angles_file = "track.angle.png";

/// The whole series is one item, since all its frames go into one table.
class TrackCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "track",
        .summary = "Follow the shift, angle and deformation of patches through a series",
        .example = "calotype track ref.png frames/ -o out --annulus 256,256,60,200,1,8 --plot",
        .synopsis =
            "calotype track REFERENCE FRAME... -o DIR\n"
            "           (--rectangle ... | --annulus ... | --polygon ...)... [OPTIONS]",
        .details =
            "A frame is an image, a folder of them, or a multi-page TIFF. DIR/track.csv has a row\n"
            "for each frame and sector. Pixel centres are at integers, y points down, and a\n"
            "positive angle turns +x towards +y."};
  }

  std::vector<Option> options() override { return describe(options_); }

  std::vector<Item> items(const Call& call) override {
    if (shapes_.empty()) {
      fail(Error::Kind::invalid_option,
           "say what to track, with --rectangle, --annulus or --polygon");
    }
    domains_ = shapes_.domains();
    series_ = series_of(call.arguments);
    plot_ = call.plot;

    Item item{.inputs = {series_.reference.path}, .outputs = {}};
    item.inputs.reserve(series_.frames.size() + 1);
    for (const SeriesFrame& frame : series_.frames) item.inputs.push_back(frame.path);
    item.outputs = {output() / report_file, output() / settings_file};
    if (write_points_) item.outputs.push_back(output() / points_file);
    for (const char* picture : {outlines_file, shifts_file, angles_file}) {
      if (plot_) item.outputs.push_back(output() / picture);
    }
    return {item};
  }

  Read plan(const Context& context) const override {
    const auto tracker = std::make_shared<Tracker>(context, options_);
    return [this, tracker](const Item&, ThreadPool&) -> Compute {
      const Array reference = series_.reference.read();
      const Array frame = series_.frames.front().read(reference);
      return [=, this](const Progress&) {
        tracker->start(reference, domains_);
        return outcome_of(tracker->run(frame));
      };
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    parser.add({"write_points", write_points_,
                "also write every sector's pixels before and after each frame's motion"});
    parser.section("Domains");
    shapes_.declare(parser, "track", true);
  }

  std::string input_roles() const override { return Json::array(shapes_.texts()).text(); }

  Read plan_to_write(const Context& context, const Call& /*call*/) override {
    const auto tracker = std::make_shared<Tracker>(context, options_);
    return [=, this](const Item& item, ThreadPool&) -> Compute {
      const Array reference = series_.reference.read();
      return [=, this](const Progress& progress) {
        return follow(*tracker, item, reference, progress);
      };
    };
  }

 private:
  Json settings_of(const Tracker& tracker) const {
    TrackOptions implied = tracker.options();
    return start_record("track")
        .add("reference", series_.reference.name())
        .add("frames", series_.frames.size())
        .add("domains", Json::array(shapes_.texts()))
        .add("options", options_json(describe(implied)));
  }

  Outcome follow(Tracker& tracker, const Item& item, const Array& reference,
                 const Progress& progress) {
    // The tables grow during the compute step, so they cannot wait for the batch's own files.
    const auto tables = std::make_shared<io::OutputSet>(recipe_for(item));
    io::TrackReport report(tables->add(output() / report_file), options_.model);
    std::optional<io::TrackPointTable> points;
    if (write_points_) points.emplace(tables->add(output() / points_file));
    const auto pictures = plot_ ? std::make_shared<io::TrackPictures>() : nullptr;
    const TrackedSeries result =
        track_series(tracker, series_, reference, domains_,
                     {&report, points ? &*points : nullptr, pictures.get()}, progress);

    const Json settings = settings_of(tracker);
    const auto write_the_rest = [=, this](io::OutputSet& files) {
      write_record(files.add(output() / settings_file), settings);
      if (pictures) {
        pictures->write_outlines(files.add(output() / outlines_file), result.last_image);
        pictures->write_shifts(files.add(output() / shifts_file));
        pictures->write_angles(files.add(output() / angles_file));
      }
      tables->commit();  // Last, so that a full disk leaves the earlier tables too.
    };
    if (result.failure.empty()) {
      return {result.report, {}, [=](io::OutputSet& files, ThreadPool&) { write_the_rest(files); }};
    }
    io::OutputSet files("unfinished");  // So that --resume does not skip the series.
    write_the_rest(files);
    files.commit();
    fail(Error::Kind::invalid_input, "{}; {} has the finished frames", result.failure,
         (output() / report_file).string());
  }

  TrackOptions options_;
  ShapeOptions shapes_;
  bool write_points_ = false;

  bool plot_ = false;
  std::vector<Domain> domains_;
  Series series_;
};

}  // namespace

std::unique_ptr<Command> make_track_command() { return std::make_unique<TrackCommand>(); }

}  // namespace calotype::cli
