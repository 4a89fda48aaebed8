#include <array>
#include <optional>

#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/convolve/convolve.hpp"
#include "host/cli/convolve/fits_outputs.hpp"
#include "host/cli/convolve/frame_options.hpp"
#include "host/cli/convolve/kernel_options.hpp"
#include "host/io/convolve/pictures.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

/// A Convolver, planned again only if its terms follow the frame and that changes.
class Planner {
 public:
  Planner(Context context, KernelOptions::Loaded model, ConvolveOptions options)
      : context_(std::move(context)), model_(std::move(model)), options_(std::move(options)) {
    if (!model_.box_is_frame) convolver_.emplace(context_, model_.kernel, options_);
  }

  const KernelOptions::Loaded& model() const { return model_; }

  Convolver& for_frame(const MaskedImage& frame) {
    const std::array box{frame.x0, frame.x0 + std::max<std::int64_t>(frame.image.columns() - 1, 1),
                         frame.y0, frame.y0 + std::max<std::int64_t>(frame.image.rows() - 1, 1)};
    if (model_.box_is_frame && (!convolver_ || box != box_)) {
      KernelModel kernel = model_.kernel;
      kernel.spatial.x_min = box[0];
      kernel.spatial.x_max = box[1];
      kernel.spatial.y_min = box[2];
      kernel.spatial.y_max = box[3];
      convolver_.emplace(context_, kernel, options_);
      box_ = box;
    }
    return *convolver_;
  }

 private:
  Context context_;
  const KernelOptions::Loaded model_;
  ConvolveOptions options_;
  std::optional<Convolver> convolver_;
  std::array<std::int64_t, 4> box_{};
};

class ConvolveCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "convolve",
        .summary = "Convolve image, variance and mask with a kernel that varies over the frame",
        .example =
            "calotype convolve frame.fits --gaussians 2 -o smooth.fits --plot\n"
            "calotype convolve template.fits --kernel diff.fits --no-normalize -o matched.fits",
        .synopsis = "calotype convolve IMAGE... --kernel FITS -o FITS|DIR [OPTIONS]",
        .details =
            "An image is a FITS file, with or without mask and variance, or a folder of them. The\n"
            "result has the extensions IMAGE, MASK and VARIANCE; in a folder it is\n"
            "DIR/<stem>.conv.fits. As in lsst/afw, the kernel is not flipped."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all;
    kernel_.describe(all);
    std::ranges::copy(describe(options_), std::back_inserter(all));
    all.emplace_back("add_background", add_background_,
                     "add the background that subtract fitted with this kernel");
    frame_.describe(all);
    all.push_back(outputs_.option());
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.empty()) fail(Error::Kind::invalid_option, "name at least one image");
    kernel_.check();
    frame_.resolve();
    plot_ = call.plot;
    const auto inputs_beside = [&](const std::filesystem::path& frame) {
      std::vector<std::filesystem::path> files = frame_.companions_of(frame);
      if (!kernel_.file().empty()) files.push_back(kernel_.file());
      return files;
    };
    std::vector<Item> work;
    for (const auto& frame : outputs_.list_frames(call.arguments, inputs_beside({}), output())) {
      Item& item = work.emplace_back(Item{inputs_beside(frame), {outputs_.result_of(frame)}});
      item.inputs.insert(item.inputs.begin(), frame);
      if (plot_) item.outputs.push_back(outputs_.picture_of(frame));
    }
    return work;
  }

  Read plan(const Context& context) const override {
    const auto planner = std::make_shared<Planner>(context, kernel_.load(), options_);
    if (add_background_ && (planner->model().background.empty() || options_.normalize)) {
      fail(Error::Kind::invalid_option,
           "--add-background needs --no-normalize, and a --kernel that subtract wrote");
    }
    return [this, planner](const Item& item, ThreadPool& threads) -> Compute {
      const auto frame = std::make_shared<io::Exposure>(frame_.read(item.inputs.front(), threads));
      return [this, planner, frame](const Progress& progress) {
        const Convolved result = planner->for_frame(*frame).run(frame->view(), progress);
        Outcome outcome = outcome_of(result);
        report_reading(outcome.report, *frame, "variance_from");
        const std::string& warning = planner->model().warning;
        if (!warning.empty()) outcome.report.warnings.push_back(warning);
        outcome.write = [=, this](io::OutputSet& files, ThreadPool& writers) {
          if (add_background_) io::add_background(result, planner->model(), writers);
          write(files, *frame, result, writers);
        };
        return outcome;
      };
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    kernel_.declare_files(parser);
    frame_.declare_files(parser);
  }

  std::string input_roles() const override { return frame_.roles(); }

 private:
  void write(io::OutputSet& files, const io::Exposure& frame, const Convolved& result,
             ThreadPool& threads) const {
    io::ExposureCards cards = frame.cards;
    add_history(cards, fmt::format("convolved with {}, {}normalised", kernel_.text(),
                                   options_.normalize ? "" : "not "));
    io::fits::Writer writer(files.add(outputs_.result_of(frame.path)), outputs_.compression(),
                            threads);
    io::write_exposure(writer, result.view(), cards);
    writer.finish();
    if (plot_) {
      io::write_convolution_picture(files.add(outputs_.picture_of(frame.path)), frame.image,
                                    result.image);
    }
  }

  ConvolveOptions options_;
  KernelOptions kernel_;
  FrameOptions frame_{""};
  FitsOutputs outputs_{".conv"};
  bool add_background_ = false;
  bool plot_ = false;
};

}  // namespace

std::unique_ptr<Command> make_convolve_command() { return std::make_unique<ConvolveCommand>(); }

}  // namespace calotype::cli
