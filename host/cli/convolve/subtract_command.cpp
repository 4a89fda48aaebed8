#include <future>
#include <mutex>
#include <optional>

#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/convolve/convolve.hpp"
#include "host/cli/convolve/fits_outputs.hpp"
#include "host/cli/convolve/frame_options.hpp"
#include "host/io/convolve/grid.hpp"
#include "host/io/convolve/model_file.hpp"
#include "host/io/convolve/pictures.hpp"
#include "host/io/convolve/stamp_list.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

/// The template of a whole batch: read once, beside the first science frame, and uploaded once.
class SharedTemplate {
 public:
  SharedTemplate(Context context, const FrameOptions& options, std::filesystem::path path)
      : context_(std::move(context)), options_(options), path_(std::move(path)) {}

  /// Any thread may call these two. If the reading failed, each call of `exposure` throws.
  void start_reading() {
    std::call_once(started_, [this, count = context_.device().threads] {
      reading_ = std::async(std::launch::async | std::launch::deferred, [this, count] {
        ThreadPool threads(count);
        return options_.read(path_, threads);
      });
    });
  }
  const io::Exposure& exposure() const { return reading_.get(); }

  /// Only for the thread whose turn it is at the context.
  MaskedView on_device(io::Origin origin) {
    if (!resident_) {
      MaskedImage frame = exposure();
      for (Array* plane : {&frame.image, &frame.variance, &frame.mask}) {
        if (!plane->empty() && !context_.device().location.is_host()) {
          *plane = context_.copy_to_device(*plane);
        }
      }
      resident_ = std::move(frame);
    }
    MaskedView view = resident_->view();
    view.x0 = origin.x0;
    view.y0 = origin.y0;
    return view;
  }

 private:
  Context context_;
  const FrameOptions& options_;
  std::filesystem::path path_;
  std::optional<MaskedImage> resident_;
  std::once_flag started_;
  std::shared_future<io::Exposure> reading_;  // Last: its end waits for the thread.
};

class SubtractCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "subtract",
        .summary = "Match the PSFs of two registered frames, and subtract one from the other",
        .example =
            "calotype subtract science.fits template.fits -o diff.fits --plot\n"
            "calotype subtract tonight/ template.fits -o differences",
        .synopsis = "calotype subtract SCIENCE... TEMPLATE -o FITS|DIR [OPTIONS]",
        .details =
            "The frames are FITS files on one pixel grid; SCIENCE may be a folder. The result has\n"
            "the extensions IMAGE, MASK and VARIANCE in the science frame's units, and the fitted\n"
            "model, so it serves as a --kernel of convolve. In a folder it is "
            "DIR/<stem>.diff.fits.\n"
            "Options about a frame's files and noise mean the science frame; those that start "
            "with\n"
            "--template- mean the same for the template."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(options_);
    all.emplace_back("align", alignment_, std::vector<std::string_view>{"origins", "wcs", "pixels"},
                     "what says how the frames lie on each other");
    science_.describe(all);
    template_.describe(all);
    all.push_back(outputs_.option());
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.size() < 2) {
      fail(Error::Kind::invalid_option, "name at least one science frame, and then the template");
    }
    science_.resolve();
    template_.resolve();
    plot_ = call.plot;
    template_path_ = call.arguments.back();
    const auto inputs_beside = [&](const std::filesystem::path& frame) {
      std::vector<std::filesystem::path> files = science_.companions_of(frame);
      files.push_back(template_path_);
      std::ranges::move(template_.companions_of(template_path_), std::back_inserter(files));
      if (!stamps_path_.empty()) files.emplace_back(stamps_path_);
      return files;
    };
    std::vector<Item> work;
    for (const auto& frame : outputs_.list_frames(
             {call.arguments.begin(), call.arguments.end() - 1}, inputs_beside({}), output())) {
      Item& item = work.emplace_back(Item{inputs_beside(frame), {outputs_.result_of(frame)}});
      item.inputs.insert(item.inputs.begin(), frame);
      if (matched_) item.outputs.push_back(outputs_.matched_of(frame));
      if (plot_) item.outputs.push_back(outputs_.picture_of(frame));
    }
    return work;
  }

  Read plan(const Context& context) const override {
    const auto subtractor = std::make_shared<Subtractor>(context, options_);
    const auto reference = std::make_shared<SharedTemplate>(context, template_, template_path_);
    std::vector<Point2> stamps;
    if (!stamps_path_.empty()) stamps = io::read_stamp_list(stamps_path_);

    return [=, this](const Item& item, ThreadPool& threads) -> Compute {
      reference->start_reading();
      const auto science =
          std::make_shared<io::Exposure>(science_.read(item.inputs.front(), threads));
      const io::Origin origin = io::place_template(*science, reference->exposure(), alignment_);
      return [=, this](const Progress& progress) {
        const Subtraction result = subtractor->run(science->view(), reference->on_device(origin),
                                                   {matched_ || plot_, stamps, progress});
        Outcome outcome = outcome_of(result);
        report_reading(outcome.report, *science, "variance_from");
        report_reading(outcome.report, reference->exposure(), "template_variance_from",
                       "Template: ");
        outcome.write = [=, this](io::OutputSet& files, ThreadPool& writers) {
          write(files, *science, result, writers);
        };
        return outcome;
      };
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    parser.add({"matched", matched_, "also write the convolved frame, as <result>.matched.fits"});
    parser.add_text("stamps", "FILE", stamps_path_,
                    "fit on these stars: lines of x and y from 0, or an earlier result");
    science_.declare_files(parser);
    template_.declare_files(parser);
  }

  std::string input_roles() const override { return science_.roles() + template_.roles(); }

 private:
  void write(io::OutputSet& files, const io::Exposure& science, const Subtraction& result,
             ThreadPool& threads) const {
    const MaskedImage& difference = result.difference;
    const auto write_frame = [&](const std::filesystem::path& path, const MaskedView& frame,
                                 std::string_view deed, bool decorrelated) {
      io::ExposureCards cards = science.cards;
      for (io::fits::Header* header : {&cards.primary, &cards.image}) {
        io::describe_fit(*header, result.fit, frame.x0 + (frame.image.columns() - 1) / 2.0,
                         frame.y0 + (frame.image.rows() - 1) / 2.0);
        header->set("DECORREL", decorrelated, "whether the noise was made white again");
      }
      add_history(cards,
                  fmt::format("{} the template {}", deed, template_path_.filename().string()));
      io::fits::Writer writer(files.add(path), outputs_.compression(), threads);
      io::write_exposure(writer, frame, cards);
      io::write_kernel_fit(writer, result.fit);
      writer.finish();
    };
    write_frame(outputs_.result_of(science.path), difference.view(), "subtracted",
                options_.decorrelate);
    if (matched_) {
      write_frame(outputs_.matched_of(science.path),
                  {.image = result.matched, .x0 = difference.x0, .y0 = difference.y0},
                  result.fit.convolved_science ? "matched to" : "matched", false);
    }
    if (plot_) {
      io::write_subtraction_picture(files.add(outputs_.picture_of(science.path)), science.image,
                                    result);
    }
  }

  SubtractOptions options_;
  io::Alignment alignment_ = io::Alignment::origins;
  FrameOptions science_{""};
  FrameOptions template_{"template_"};
  FitsOutputs outputs_{".diff"};
  std::string stamps_path_;
  bool matched_ = false;

  std::filesystem::path template_path_;
  bool plot_ = false;
};

}  // namespace

std::unique_ptr<Command> make_subtract_command() { return std::make_unique<SubtractCommand>(); }

}  // namespace calotype::cli
