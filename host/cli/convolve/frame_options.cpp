#include "host/cli/convolve/frame_options.hpp"

#include <algorithm>

#include "host/io/fits/file.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr std::string_view hdu_form = "a number from 0, or an EXTNAME";

struct NoiseFile {
  const char* stem;
  const char* content;
};
constexpr std::array noise_files{NoiseFile{"variance", "variances"},
                                 NoiseFile{"sigma", "standard deviations"},
                                 NoiseFile{"weight", "inverse variances"}};

}  // namespace

std::string_view FrameOptions::name(std::string_view stem) {
  return names_.emplace_back(prefix_).append(stem);
}

std::string FrameOptions::flag(std::string_view stem) const {
  std::string words = prefix_ + std::string(stem);
  std::ranges::replace(words, '_', '-');
  return words;
}

void FrameOptions::declare_files(Parser& parser) {
  const std::string whose =
      prefix_.empty() ? "; or a folder with a file for each input's stem" : ", for the template";
  parser.add_text(flag("mask"), "FITS", mask_path_,
                  "a mask; without MP_ cards, non-zero is BAD" + whose);
  for (std::size_t kind = 0; kind < noise_files.size(); ++kind) {
    parser.add_text(flag(noise_files.at(kind).stem), "FITS", noise_paths_.at(kind),
                    fmt::format("an image of {}{}", noise_files.at(kind).content, whose));
  }
}

void FrameOptions::describe(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{name("hdu"), source_.image.hdu, hdu_form,
        "the image's HDU; unset: IMAGE, SCI or the first"},
       {name("mask_hdu"), source_.mask.hdu, hdu_form, "the mask's HDU, if its name does not tell"},
       {name("noise_hdu"), source_.noise.hdu, hdu_form,
        "the HDU in the variance, sigma or weight file, likewise"},
       {name("gain"), source_.detector.gain, io::gain_range,
        "electrons per count, to model the variance; unset: from the header"},
       {name("read_noise"), source_.detector.read_noise, io::level_range, "in electrons, likewise"},
       {name("saturation"), source_.saturation, io::level_range,
        "mark SAT from this value up; unset: the header's, or the top of the integer type"}});
}

void FrameOptions::resolve() {
  std::string chosen;
  if (source_.detector.gain || source_.detector.read_noise) {
    chosen = flag(source_.detector.gain ? "gain" : "read_noise");
  }
  for (std::size_t kind = 0; kind < noise_files.size(); ++kind) {
    if (noise_paths_.at(kind).empty()) continue;
    const std::string own = flag(noise_files.at(kind).stem);
    if (!chosen.empty()) {
      fail(Error::Kind::invalid_option, "--{} and --{} both give the noise; keep one", chosen, own);
    }
    chosen = own;
    source_.noise_kind = static_cast<io::NoiseKind>(kind);
    noises_ = Companions(noise_paths_.at(kind), io::fits::has_fits_extension);
  }
  if (!source_.noise.hdu.empty() && !noises_.given()) {
    fail(Error::Kind::invalid_option,
         "--{} needs --{}, --{} or --{}, which may name the image's file", flag("noise_hdu"),
         flag("variance"), flag("sigma"), flag("weight"));
  }
  masks_ = Companions(mask_path_, io::fits::has_fits_extension);
}

std::vector<std::filesystem::path> FrameOptions::companions_of(
    const std::filesystem::path& image) const {
  std::vector<std::filesystem::path> files;
  if (masks_.given()) files.push_back(masks_.of(image));
  if (noises_.given()) files.push_back(noises_.of(image));
  return files;
}

std::string FrameOptions::roles() const {
  return fmt::format("{} {} ", masks_.given(),
                     noises_.given() ? static_cast<int>(source_.noise_kind) : -1);
}

io::Exposure FrameOptions::read(const std::filesystem::path& image, ThreadPool& threads) const {
  io::ExposureSource source = source_;
  source.image.path = image;
  source.mask.path = masks_.of(image);
  source.noise.path = noises_.of(image);
  return io::read_exposure(source, threads);
}

void report_reading(Report& report, const io::Exposure& frame, std::string_view variance_key,
                    std::string_view subject) {
  report.words.push_back({variance_key, frame.variance_source});
  for (const std::string& warning : frame.warnings) {
    report.warnings.push_back(std::string(subject) + warning);
  }
}

}  // namespace calotype::cli
