#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/instruments.hpp"
#include "host/cli/dic/records.hpp"
#include "host/cli/dic/table_options.hpp"
#include "host/io/dic/field_tables.hpp"
#include "host/io/dic/gauge_history.hpp"
#include "host/io/dic/pictures.hpp"
#include "host/io/dic/read_field.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr auto wrong_call = Error::Kind::invalid_option;

/// What the frames leave for the record and the history. Only compute steps touch it.
struct Findings {
  StrainCalculator calculator;
  std::vector<std::optional<io::Readings>> readings;
  std::optional<double> spacing = {};
};

class StrainCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "strain",
        .summary = "Compute strain, and virtual gauges, from the results of dic",
        .example =
            "calotype strain out --window 7 --plot\n"
            "calotype strain out --extensometer 140,100,140,800 --gauge 40,300,90,350",
        .synopsis = "calotype strain DIR [OPTIONS]",
        .details =
            "Each frame gives DIR/<stem>.strain.csv, with x, y, exx, eyy, exy, e1, e2, angle and\n"
            "rotation; exy is the tensor shear. Extensometers and gauges go to\n"
            "DIR/strain.history.csv, and the settings to DIR/strain.json."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(options_);
    all.push_back(tables_.scale_option());
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.size() != 1) fail(wrong_call, "name one folder of results of dic");
    instruments_.place();
    const std::vector<io::TableFormat> formats = tables_.formats();
    saved_ = find_saved_series(call.arguments[0]);
    if (!tables_.mm_per_pixel) tables_.mm_per_pixel = saved_.mm_per_pixel;
    plot_ = call.plot;
    if (plot_) read_ground();

    std::vector<Item> work;
    work.reserve(saved_.results.size());
    for (const SavedSeries::Result& result : saved_.results) {
      Item item{.inputs = {result.file}, .outputs = {}};
      const auto path_for = [&](std::string_view format) {
        return output() / fmt::format("{}.strain.{}", result.stem, format);
      };
      std::ranges::transform(formats, std::back_inserter(item.outputs), path_for,
                             &io::TableFormat::name);
      if (plot_) item.outputs.push_back(path_for("png"));
      index_of_[item.outputs.front()] = work.size();
      work.push_back(std::move(item));
    }
    return work;
  }

  Read plan(const Context& context) const override {
    const auto findings = std::make_shared<Findings>(
        Findings{.calculator = StrainCalculator(context, options_), .readings = {}});
    findings->readings.resize(saved_.results.size());
    return [this, findings](const Item& item, ThreadPool&) -> Compute {
      const auto frame = index_of_.find(item.outputs.front());
      if (frame == index_of_.end()) {
        return [=, this](const Progress&) { return summarize(*findings, item); };
      }
      return [=, this, field = read_field(frame->second)](const Progress&) {
        return with_writer(measure(*findings, frame->second, field), field, item);
      };
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    tables_.declare_format(parser);
    instruments_.declare(parser);
    parser.add_text("image", "IMAGE", image_, "for --plot, the reference if it has been moved");
  }

  std::string input_roles() const override {
    Json roles = Json::object();
    return instruments_.add_to(roles).add("image", image_).text();
  }

  /// The history needs every frame's readings.
  bool items_can_be_shared() const override { return false; }

  std::string default_output(const Call& call) const override {
    return call.arguments.empty() ? "." : call.arguments[0];
  }

  /// The frames, and then their record and history.
  std::vector<Item> items_to_write(const Call& call) override {
    std::vector<Item> work = items(call);
    Item summary{
        .inputs = {call.arguments[0]}, .outputs = {output() / "strain.json"}, .part = "the record"};
    std::ranges::transform(saved_.results, std::back_inserter(summary.inputs),
                           &SavedSeries::Result::file);
    if (!instruments_.empty()) summary.outputs.push_back(output() / "strain.history.csv");
    if (!instruments_.empty() && plot_) summary.outputs.push_back(output() / "strain.history.png");
    work.push_back(std::move(summary));
    return work;
  }

 private:
  void read_ground() {
    if (!image_.empty()) {
      ground_ = frames_of(image_).front().read();
    } else if (saved_.reference) {
      try {
        const std::vector<SeriesFrame> pages = frames_of(saved_.reference->path);
        ground_ = pages[std::clamp<int>(saved_.reference->page, 1, pages.size()) - 1].read();
      } catch (const Error& error) {
        tell(fmt::format("warning: {}; the pictures go without it, unless --image names it",
                         error.what()));
      }
    }
  }

  DicField read_field(std::size_t frame) const {
    const SavedSeries::Result& result = saved_.results[frame];
    DicField field = io::read_dic_field(result.file);
    if (!result.recipe.empty() && !io::is_made_by(result.file, result.recipe, {})) {
      fail(Error::Kind::invalid_input,
           "{}: it is left from an earlier run than the one in {}; run dic again, with --resume",
           result.file.string(), dic_record_name);
    }
    if (!saved_.on_grid) field.grid.reset();
    return field;
  }

  StrainField measure(Findings& findings, std::size_t frame, const DicField& field) const {
    StrainField strain = findings.calculator.run(field);
    findings.spacing = io::spacing_of(strain);
    findings.readings[frame] = instruments_.read(saved_.results[frame].stem, field, strain);
    return strain;
  }

  Outcome with_writer(const StrainField& strain, const DicField& field, const Item& item) const {
    Outcome outcome{strain.report, {strain.points}};
    outcome.report.figures.clear();  // The record has the spacing, once for all frames.
    outcome.write = [=, this](io::OutputSet& files, ThreadPool& threads) {
      tables_.write(files, item.outputs,
                    io::table_of(strain, field, options_, tables_.mm_per_pixel), threads);
      if (plot_) {
        io::write_strain_picture(files.add(item.outputs.back()), strain, ground_,
                                 io::measure_name(options_));
      }
    };
    return outcome;
  }

  io::GaugeHistory history_of(Findings& findings) const {
    io::GaugeHistory history{
        {instruments_.unloaded(saved_.reference ? saved_.reference->stem() : "reference")},
        io::measure_name(options_),
        tables_.mm_per_pixel};
    history.frames.reserve(saved_.results.size() + 1);
    for (std::size_t frame = 0; frame < saved_.results.size(); ++frame) {
      std::optional<io::Readings>& readings = findings.readings[frame];
      try {
        // --resume has skipped this frame, or it has failed.
        if (!readings && (!instruments_.empty() || !findings.spacing)) {
          measure(findings, frame, read_field(frame));
        }
      } catch (const Error& error) {
        if (!is_bad_input(error)) throw;
      }
      history.frames.push_back(readings.value_or(instruments_.unknown(saved_.results[frame].stem)));
    }
    return history;
  }

  Outcome summarize(Findings& findings, const Item& item) const {
    const io::GaugeHistory history = history_of(findings);
    // NaN, for what is not known, is written as null.
    const double spacing = findings.spacing.value_or(NAN);
    const double subset = saved_.subset ? *saved_.subset : NAN;
    const double gauge_length = (options_.window - 1) * spacing + subset;
    Json record = start_record("strain")
                      .add("window", options_.window)
                      .add("measure", history.measure)
                      .add("fit", "plane")
                      .add("step", spacing)
                      .add("subset", subset)
                      .add("gauge_length", gauge_length)
                      .add("scale", tables_.scale_json())
                      .add("gauge_length_mm", gauge_length * tables_.mm_per_pixel.value_or(NAN));
    instruments_.add_to(record);
    Outcome outcome;
    outcome.report.warnings = instruments_.warnings_of(history);
    if (std::isfinite(gauge_length)) outcome.report.figures = {{"gauge_length", gauge_length}};
    outcome.write = [=](io::OutputSet& files, ThreadPool&) {
      write_record(files.add(item.outputs[0]), record);
      if (item.outputs.size() > 1) io::write_history_csv(files.add(item.outputs[1]), history);
      if (item.outputs.size() > 2) io::write_history_picture(files.add(item.outputs[2]), history);
    };
    return outcome;
  }

  StrainOptions options_;
  TableOptions tables_;
  Instruments instruments_;
  std::string image_;

  SavedSeries saved_;
  bool plot_ = false;
  Array ground_;
  std::map<std::filesystem::path, std::size_t> index_of_;
};

}  // namespace

std::unique_ptr<Command> make_strain_command() { return std::make_unique<StrainCommand>(); }

}  // namespace calotype::cli
