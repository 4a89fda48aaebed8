#include "host/cli/convolve/workloads.hpp"

#include <cstdlib>

#include "host/cli/common/parser.hpp"
#include "host/cli/convolve/convolve.hpp"
#include "host/io/convolve/exposure.hpp"
#include "host/scenes/kernels.hpp"
#include "host/scenes/star_field.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_((std::filesystem::temp_directory_path() / "calotype-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) fail(Error::Kind::io, "cannot make {}", path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_;
};

MaskedImage on_device(const Context& context, const MaskedImage& frame) {
  return {context.copy_to_device(frame.image), context.copy_to_device(frame.variance),
          context.copy_to_device(frame.mask)};
}

}  // namespace

void write_frame(const std::filesystem::path& path, const MaskedImage& frame) {
  ThreadPool alone(1);
  io::OutputSet files;
  io::fits::Writer writer(files.add(path), io::fits::Compression::none, alone);
  io::write_exposure(writer, frame.view(), {});
  writer.finish();
  files.commit();
}

Prepare resident_convolution(std::int64_t width, std::int64_t height, const KernelModel& model,
                             const ConvolveOptions& options, int runs) {
  return [=](const Context& context) -> Compute {
    const MaskedImage frame = on_device(context, scenes::noise_frame(width, height));
    const auto convolver = std::make_shared<Convolver>(context, model, options);
    return [context, convolver, frame, runs, input = frame.view()](const Progress&) {
      for (int run = 1; run < runs; ++run) convolver->run(input);
      const Convolved result = convolver->run(input);
      context.synchronize();
      return outcome_of(result);
    };
  };
}

Prepare resident_subtraction(std::int64_t side, const SubtractOptions& options) {
  return [=](const Context& context) -> Compute {
    const scenes::StarField field = scenes::star_field({.width = side, .height = side});
    const MaskedImage science = on_device(context, field.science);
    const MaskedImage reference = on_device(context, field.reference);
    const auto subtractor = std::make_shared<Subtractor>(context, options);
    return [=](const Progress&) {
      const Subtraction result = subtractor->run(science.view(), reference.view());
      context.synchronize();
      return outcome_of(result);
    };
  };
}

Prepare subtraction_of_files(std::int64_t side) {
  return [=](const Context& context) -> Compute {
    const auto folder = std::make_shared<TemporaryFolder>();
    const scenes::StarField field = scenes::star_field({.width = side, .height = side});
    write_frame(*folder / "science.fits", field.science);
    write_frame(*folder / "template.fits", field.reference);
    const std::vector<std::string> words{*folder / "science.fits",
                                         *folder / "template.fits",
                                         "--output=" + *folder / "difference.fits",
                                         "--no-decorrelate",
                                         "--quiet",
                                         "--device=" + context.device().name(),
                                         fmt::format("--threads={}", context.device().threads)};
    return [folder, words](const Progress&) {
      const std::unique_ptr<Command> command = make_subtract_command();
      if (command->run(parse_call(*command, words, {})) != Status::success) {
        fail(Error::Kind::io, "the subtraction in {} failed", *folder / "");
      }
      return Outcome{};
    };
  };
}

}  // namespace calotype::cli
