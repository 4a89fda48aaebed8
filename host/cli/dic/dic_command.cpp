#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "host/cli/common/items.hpp"
#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/records.hpp"
#include "host/cli/dic/series_solver.hpp"
#include "host/cli/dic/table_options.hpp"
#include "host/cli/dic/workloads.hpp"
#include "host/io/dic/field_tables.hpp"
#include "host/io/dic/pictures.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

/// For the summary: a frame's number is not a thing to add up.
Report tidied(Report report) {
  if (const std::int64_t frame = report.count("reference_frame"); frame > 0) {
    report.figures.push_back({"reference_frame", static_cast<double>(frame)});
  }
  if (report.count("ok") == 0) report.warnings.emplace_back("No point was matched.");
  std::erase_if(report.counts, [](const auto& count) { return count.name == "reference_frame"; });
  return report;
}

/// A frame that can no longer be read must not keep results that pass for its own.
Array read_or_retire(const SeriesFrame& frame, const View& reference, const Item& item) {
  try {
    return frame.read(reference);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::out_of_memory) throw;
    for (const std::filesystem::path& output : item.outputs) {
      std::error_code absent;
      if (is_regular_file(output, absent)) rename(output, output.string() + ".stale", absent);
    }
    throw;
  }
}

class DicCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "dic",
        .summary = "Measure the displacement of a speckled surface through a series of frames",
        .example =
            "calotype dic reference.tif frames/ -o out --plot\n"
            "calotype dic stack.tif -o out --subset 25 --step 5 --mask specimen.png --scale 0.02",
        .synopsis = "calotype dic REFERENCE FRAME... -o DIR [OPTIONS]",
        .details =
            "A frame is an image, a folder of them or a multi-page TIFF; the first image of all "
            "is\n"
            "the reference. Each frame gives DIR/<stem>.csv, with x, y, u, v, zncc and status,\n"
            "which is ok for a valid point. DIR/dic.json records the settings. Pixel centres are\n"
            "at integers and y points down. For strain, go on with: calotype strain DIR"};
  }

  bool takes_several_devices() const override { return true; }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(options_);
    all.push_back(tables_.scale_option());
    return all;
  }

  std::vector<Item> items(const Call& call) override { return {items_to_write(call).front()}; }

  Read plan(const Context& context) const override {
    const auto correlator = std::make_shared<Correlator>(context, options_);
    return [this, correlator](const Item&, ThreadPool&) -> Compute {
      const Specimen specimen = region_.read(series_.reference);
      const Array frame = series_.frames.front().read(specimen.reference);
      return [correlator, specimen, frame](const Progress& progress) {
        specimen.start(*correlator);
        return outcome_of(correlator->run(frame, progress));
      };
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    tables_.declare_format(parser);
    region_.declare(parser);
    parser.add_text("noise-floor", "IMAGE", still_,
                    "a second image without load; records the bias and noise of u and v");
  }

  std::string input_roles() const override {
    return fmt::format("{}|{}", series_.reference.part(), fmt::join(region_.texts(), "|"));
  }

  std::vector<Item> items_to_write(const Call& call) override {
    if (region_.lists_points() && !options_.roi.empty()) {
      fail(Error::Kind::invalid_option, "give --points or --roi, not both");
    }
    region_.check();
    series_ = series_of(call.arguments);
    plot_ = call.plot;
    std::vector<Item> work;
    work.reserve(series_.frames.size());
    recipes_.clear();
    for (const SeriesFrame& frame : series_.frames) {
      Item item = item_for(frame);
      if (!work.empty()) item.history = recipe_of(work.back(), work.back().part);
      index_of_[item.outputs.front()] = work.size();
      recipes_.push_back(recipe_for(item));
      work.push_back(std::move(item));
    }
    return work;
  }

  Read plan_to_write(const Context& context, const Call& call) override {
    check_record();
    const std::vector<Device> devices = call.devices();
    std::vector<Context> contexts{context};
    contexts.reserve(devices.size());
    for (const Device& device : std::span(devices).subspan(1)) contexts.emplace_back(device);
    const auto solver = std::make_shared<SeriesSolver>(
        contexts, options_, region_.read(series_.reference), series_.frames);
    if (!still_.empty()) measure_noise_floor(*solver);

    return [this, solver](const Item& item, ThreadPool&) -> Compute {
      const std::size_t index = index_of_.at(item.outputs.front());
      const Array reference = solver->specimen().reference;
      const Array image = read_or_retire(series_.frames[index], reference, item);
      return [=, this](const Progress& progress) {
        Outcome handed_on;
        handed_on.wait = [=, this, result = solver->submit(index, image, progress)] {
          return with_writer(result(), reference, item);
        };
        return handed_on;
      };
    };
  }

 private:
  Item item_for(const SeriesFrame& frame) const {
    Item item{.inputs = {frame.path, series_.reference.path}, .outputs = {}, .part = frame.part()};
    std::ranges::copy(region_.files(), std::back_inserter(item.inputs));
    const auto path_for = [&](std::string_view format) {
      return output() / (frame.stem() + result_suffix(format));
    };
    std::ranges::transform(tables_.formats(), std::back_inserter(item.outputs), path_for,
                           &io::TableFormat::name);
    if (plot_) item.outputs.push_back(path_for("png"));
    return item;
  }

  void check_record() const {
    Item record{.inputs = item_for(series_.reference).inputs,
                .outputs = {output() / dic_record_name}};
    if (!still_.empty()) record.inputs.emplace_back(still_);
    check_outputs({record});
  }

  void measure_noise_floor(SeriesSolver& solver) {
    const Array& reference = solver.specimen().reference;
    const DicField field = solver.solve_apart(SeriesFrame{still_}.read(reference));
    noise_floor_ = noise_floor_of(field, still_);
    write_record_once(field, reference);
  }

  /// With the first field, which tells the grid. A run that achieves nothing leaves the old record.
  void write_record_once(const DicField& field, const View& reference) {
    const std::scoped_lock lock(record_mutex_);
    if (recorded_) return;
    Json record = start_record("dic");
    add_method(record, options_);
    record.add("scale", tables_.scale_json())
        .add("image",
             Json::object().add("width", reference.columns()).add("height", reference.rows()))
        .add("grid", json_of(field.grid))
        .add("region", Json::array(region_.texts()))
        .add("noise_floor", noise_floor_)
        .add("options", options_json(options()));
    add_series(record, series_, recipes_, tables_.format_names);
    io::OutputSet files;
    write_record(files.add(output() / dic_record_name), record);
    files.commit();
    recorded_ = true;
  }

  Outcome with_writer(const DicField& field, const Array& reference, const Item& item) {
    Outcome outcome = outcome_of(field);
    outcome.report = tidied(outcome.report);
    outcome.write = [=, this](io::OutputSet& files, ThreadPool& threads) {
      write_record_once(field, reference);
      tables_.write(files, item.outputs, io::table_of(field, tables_.mm_per_pixel), threads);
      if (plot_) {
        io::write_displacement_picture(files.add(item.outputs.back()), field, reference,
                                       tables_.mm_per_pixel);
      }
    };
    return outcome;
  }

  DicOptions options_;
  TableOptions tables_;
  RegionOptions region_;
  std::string still_;

  Series series_;
  std::vector<std::string> recipes_;
  bool plot_ = false;
  std::map<std::filesystem::path, std::size_t> index_of_;
  Json noise_floor_;
  std::mutex record_mutex_;
  bool recorded_ = false;
};

}  // namespace

std::unique_ptr<Command> make_dic_command() { return std::make_unique<DicCommand>(); }

}  // namespace calotype::cli
