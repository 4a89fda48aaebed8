#include "host/cli/common/items.hpp"
#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/lines/lines.hpp"
#include "host/io/image.hpp"
#include "host/io/lines/pictures.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr const char* picture_suffix = ".segments.png";

class SegmentsCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {.name = "segments",
            .summary = "Find straight line segments in images",
            .example = "calotype segments photo.jpg -o out --plot",
            .synopsis = "calotype segments IMAGE... -o DIR [OPTIONS]",
            .details =
                "An input is an image or a folder of them. Each gives DIR/<stem>.segments.csv,\n"
                "with x1, y1, x2 and y2, longest first, which `lines --segments` reads. The\n"
                "centre of the first pixel is (0.5, 0.5), as in COLMAP."};
  }

  std::vector<Option> options() override { return describe(options_); }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.empty()) fail(Error::Kind::invalid_option, "name at least one image");
    const auto is_input = [](const std::filesystem::path& path) {
      return io::has_image_extension(path) && !path.native().ends_with(picture_suffix);
    };
    std::vector<Item> work;
    for (const std::filesystem::path& input : expand_folders(call.arguments, {is_input})) {
      Item item{{input}, {output() / (stem_of(input) + io::segments_suffix)}};
      if (call.plot) item.outputs.push_back(output() / (stem_of(input) + picture_suffix));
      work.push_back(std::move(item));
    }
    return work;
  }

  Read plan(const Context& context) const override {
    const auto detector = std::make_shared<SegmentDetector>(context, options_);
    return [detector](const Item& item, ThreadPool&) -> Compute {
      const std::filesystem::path& input = item.inputs.front();
      if (io::is_folder(input)) {
        fail(Error::Kind::io, "{}: the folder holds no images", input.string());
      }
      const Array image = io::read_image(input);
      return [=](const Progress&) {
        const Segments segments = detector->run(image);
        Outcome outcome{segments.report, {segments.ends}};
        outcome.write = [=](io::OutputSet& files, ThreadPool&) {
          io::write_segments(files.add(item.outputs[0]), segments);
          if (item.outputs.size() > 1) {
            io::write_segments_picture(files.add(item.outputs[1]), image, segments);
          }
        };
        return outcome;
      };
    };
  }

 private:
  SegmentOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_segments_command() { return std::make_unique<SegmentsCommand>(); }

}  // namespace calotype::cli
