#include <algorithm>

#include "host/cli/common/items.hpp"
#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/edges/edges.hpp"
#include "host/cli/edges/outputs.hpp"
#include "host/edges/options.hpp"
#include "host/io/edges/read.hpp"
#include "host/io/image.hpp"
#include "host/io/paths.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

using Detector = std::shared_ptr<EdgeDetector>;

class EdgesCommand final : public PipelineCommand {
 public:
  Usage usage() const override {
    return {
        .name = "edges",
        .summary = "Find subpixel edgels, ordered contours and curvelets",
        .example = "calotype edges photo.png -o out --contours --plot",
        .synopsis = "calotype edges INPUT... -o DIR [OPTIONS]",
        .details =
            "An input is a PNG, JPEG, TIFF, BMP, PGM or NumPy image, a folder of them, or an .edg\n"
            "or .cem file whose edgels are to be grouped. Each gives DIR/<stem>.edgels.csv, with\n"
            "x, y, theta and strength. Pixel centres are at integers and y points down."};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = describe(options_);
    all.emplace_back("origin", origin_, Option::Range{-1, 1},
                     "position written for the first pixel's centre: 0.5 for COLMAP, 1 for MATLAB");
    return all;
  }

  std::vector<Item> items(const Call& call) override {
    if (call.arguments.empty()) fail(Error::Kind::invalid_option, "name at least one image");
    if (!orientation_path_.empty() && options_.input != EdgeOptions::Input::probability) {
      fail(Error::Kind::invalid_option, "--orientation needs --input probability");
    }
    if (std::ranges::count(formats_, "cem") > 0) options_.contours = true;
    needs_image_ = options_.maps || options_.threshold || options_.curvature_correction ||
                   !mask_path_.empty() || !orientation_path_.empty();
    options_ = edges::resolved(options_);
    outputs_ = edge_outputs(options_, formats_, call.plot);
    masks_ = Companions(mask_path_, io::has_image_extension);
    orientations_ = Companions(orientation_path_, io::has_image_extension);

    const auto is_input = [](const std::filesystem::path& path) {
      return io::has_image_extension(path) && !is_edge_output(path);
    };
    std::vector<Item> work;
    for (const std::filesystem::path& input :
         expand_folders(call.arguments, {is_input, io::has_edgel_list_extension})) {
      work.push_back(item_for(input));
    }
    return work;
  }

  Read plan(const Context& context) const override {
    return [this, detector = std::make_shared<EdgeDetector>(context, options_)](const Item& item,
                                                                                ThreadPool&) {
      return io::has_edgel_list_extension(item.inputs.front()) ? read_edgels(item, detector)
                                                               : read_image(item, detector);
    };
  }

 protected:
  void declare_files(Parser& parser) override {
    parser.add_list(
        "format", "NAME", formats_,
        fmt::format("{}; may be repeated or a comma list [default csv]", edge_format_names));
    parser.add_text(
        "mask", "IMAGE", mask_path_,
        "keep edgels where this is neither black nor transparent; or a folder with one for each "
        "input's stem");
    parser.add_text("orientation", "IMAGE", orientation_path_,
                    "angles of a probability map's normals, in radians; or such a folder");
  }

  std::string input_roles() const override {
    return orientation_path_.empty() ? "" : "orientation";
  }

 private:
  Item item_for(const std::filesystem::path& input) const {
    if (io::has_edgel_list_extension(input) && needs_image_) {
      fail(Error::Kind::invalid_option,
           "{} holds edgels; --threshold, --curvature-correction, --maps, --mask and --orientation "
           "need an image",
           input.string());
    }
    Item item{.inputs = {input}, .outputs = {}};
    if (masks_.given()) item.inputs.push_back(masks_.of(input));
    if (orientations_.given()) item.inputs.push_back(orientations_.of(input));
    for (const EdgeOutput& file : outputs_) {
      item.outputs.push_back(output() / (stem_of(input) + file.suffix));
    }
    return item;
  }

  Compute read_image(const Item& item, const Detector& detector) const {
    const std::filesystem::path& input = item.inputs.front();
    if (io::is_folder(input)) {
      fail(Error::Kind::io, "{}: the folder holds no images and no edgel lists", input.string());
    }
    const Array image = options_.input == EdgeOptions::Input::probability
                            ? io::read_probability_map(input)
                            : io::read_image(input);
    const auto read_beside = [&](const Companions& companions, const auto& read) -> Array {
      if (!companions.given()) return {};
      const Array map = read(companions.of(input));
      if (map.rows() != image.rows() || map.columns() != image.columns()) {
        fail(Error::Kind::invalid_input, "{} has {} x {} pixels, not the image's {} x {}",
             companions.of(input).string(), map.columns(), map.rows(), image.columns(),
             image.rows());
      }
      return map;
    };
    const Array mask = read_beside(masks_, io::read_mask);
    const Array orientation = read_beside(orientations_, io::read_image);
    return [=, this](const Progress& progress) {
      return with_writer(detector->run(image, {mask, orientation, progress}), image, item);
    };
  }

  Compute read_edgels(const Item& item, const Detector& detector) const {
    const bool in_double = options_.precision == EdgeOptions::Precision::float64;
    const io::EdgelList list =
        io::read_edgel_list(item.inputs.front(), in_double ? DType::f64 : DType::f32);
    return [=, this](const Progress&) {
      return with_writer(detector->group(list.edgels, list.width, list.height), {}, item);
    };
  }

  Outcome with_writer(const Edges& edges, const Array& image, const Item& item) const {
    Outcome outcome = outcome_of(edges);
    outcome.write = [=, this](io::OutputSet& files, ThreadPool& threads) {
      if (origin_ != 0) io::shift_positions(edges, origin_);
      const io::EdgeExport from{edges, threads, edges::origin_of(options_) + origin_, image};
      for (std::size_t index = 0; index < outputs_.size(); ++index) {
        outputs_[index].write(files.add(item.outputs[index]), from);
      }
    };
    return outcome;
  }

  EdgeOptions options_;
  double origin_ = 0;
  std::vector<std::string> formats_{"csv"};
  std::string mask_path_;
  std::string orientation_path_;

  bool needs_image_ = false;
  std::vector<EdgeOutput> outputs_;
  Companions masks_;
  Companions orientations_;
};

}  // namespace

std::unique_ptr<Command> make_edges_command() { return std::make_unique<EdgesCommand>(); }

}  // namespace calotype::cli
