#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "host/io/convolve/exposure.hpp"
#include "host/io/convolve/pixel_loops.hpp"
#include "host/io/fits/file.hpp"

namespace calotype::io {
namespace {

using fits::Hdu;

constexpr std::string_view image_names = "IMAGE SCI";
constexpr std::string_view mask_names = "MASK MSK DQ";
/// Both in the order of NoiseKind.
constexpr std::array<std::string_view, 3> noise_names{"VARIANCE VAR", "SIGMA ERR ERROR NOISE",
                                                      "WEIGHT WGT WHT INVVAR IVAR"};
constexpr std::array noise_words{"variance", "sigma", "weight"};
constexpr std::string_view plane_prefix = "MP_";

/// An image in an open file.
struct Stored {
  const fits::File& file;
  const Hdu& hdu;

  Array read(ThreadPool& threads) const {
    if (hdu.planes() > 1) {
      file.refuse("HDU {} is a cube of {} planes, not one image", hdu.index, hdu.planes());
    }
    return file.read_plane(hdu, 0, threads);
  }

  Array read_beside(const View& image, ThreadPool& threads) const {
    if (hdu.width() != image.columns() || hdu.height() != image.rows()) {
      file.refuse("HDU {} has {} x {} pixels, not the image's {} x {}", hdu.index, hdu.width(),
                  hdu.height(), image.columns(), image.rows());
    }
    return read(threads);
  }
};

bool names_bits(const fits::Header& header) {
  return std::ranges::any_of(header.keywords(),
                             [](auto& keyword) { return keyword.starts_with(plane_prefix); });
}

bool is_companion(const Hdu& hdu) {
  return hdu.is_named(mask_names) ||
         std::ranges::any_of(noise_names, [&](auto names) { return hdu.is_named(names); });
}

const Hdu& choose_image(const fits::File& file, const std::string& choice) {
  const Hdu* named = choice.empty() ? file.find(image_names) : nullptr;
  return named != nullptr && named->is_image() ? *named : file.image(choice);
}

/// The plane of one of these names that belongs to the image. In a file of several detectors, it
/// has the image's EXTVER and comes before the next detector.
const Hdu* find_sibling(const Stored& image, std::string_view names) {
  const auto version = [](const Hdu& hdu) { return hdu.header.integer("EXTVER").value_or(1); };
  const Hdu* found = nullptr;
  for (const Hdu& hdu : image.file.hdus()) {
    if (!hdu.is_image() || &hdu == &image.hdu || version(hdu) != version(image.hdu)) continue;
    if (hdu.is_named(names)) {
      found = &hdu;
      if (hdu.index > image.hdu.index) break;
    } else if (hdu.axes == image.hdu.axes && !is_companion(hdu)) {
      if (hdu.index > image.hdu.index) break;
      found = nullptr;
    }
  }
  return found;
}

/// The oldest LSST files tag nothing, but the mask, with its names, lies between the other two.
const Hdu* untagged_plane(const Stored& image, int steps) {
  const std::vector<Hdu>& hdus = image.file.hdus();
  if (image.hdu.index + 2 >= std::ssize(hdus)) return nullptr;
  const Hdu& mask = hdus[image.hdu.index + 1];
  const Hdu& plane = hdus[image.hdu.index + steps];
  const bool fits = mask.encoding.bitpix > 0 && names_bits(mask.header) &&
                    plane.axes == image.hdu.axes && !plane.header.has("EXTNAME");
  return fits ? &plane : nullptr;
}

/// In a file of its own: the chosen HDU, else the one that goes with the image's choice of a
/// detector, else one named for its role, else the first image.
const Hdu& choose_companion(const fits::File& file, const std::string& choice,
                            const std::string& image_choice, std::string_view names) {
  if (!choice.empty()) return file.image(choice);
  if (!image_choice.empty() && std::ranges::count_if(file.hdus(), &Hdu::is_image) > 1) {
    const Hdu& same = file.image(image_choice);
    const Hdu* sibling = same.is_named(names) ? nullptr : find_sibling({file, same}, names);
    return sibling != nullptr ? *sibling : same;
  }
  const Hdu* named = file.find(names);
  return named != nullptr && named->is_image() ? *named : file.image();
}

class Reader {
 public:
  Reader(const ExposureSource& source, ThreadPool& threads)
      : source_(source),
        threads_(threads),
        file_(source.image.path),
        image_{file_, choose_image(file_, source.image.hdu)} {}

  Exposure read() && {
    frame_.path = source_.image.path;
    frame_.image = converted<float>(image_.read(threads_), threads_);
    read_cards();
    read_origin();
    frame_.names_planes = read_mask();
    const bool knows_saturation = frame_.names_planes && frame_.planes.find("SAT");
    read_variance();
    if (source_.saturation) {
      mark_saturated(*source_.saturation);
    } else if (const auto level = knows_saturation ? std::nullopt : stated_saturation()) {
      mark_saturated(*level);
    }
    return std::move(frame_);
  }

 private:
  void read_cards() {
    // AR_HDU points at afw's tables of the PSF and the like, which a result makes stale.
    const auto kept = [](const Hdu& hdu) {
      return fits::descriptive_cards(hdu.header).filtered([](std::string_view keyword) {
        return !fits::matches(keyword, "AR_HDU MP_*");
      });
    };
    frame_.cards = {kept(file_.hdus().front()), kept(image_.hdu)};
    all_cards_ = frame_.cards.image;
    all_cards_.merge(frame_.cards.primary);
    const auto is_rival = [&](const Hdu& hdu) {
      return hdu.axes == image_.hdu.axes && !is_companion(hdu) && &hdu != &image_.hdu &&
             &hdu != untagged_plane(image_, 1) && &hdu != untagged_plane(image_, 2);
    };
    if (source_.image.hdu.empty() && std::ranges::any_of(file_.hdus(), is_rival)) {
      frame_.warnings.push_back(
          fmt::format("The file has several images, and HDU {} was used.", image_.hdu.index));
    }
  }

  void read_origin() {
    const fits::Header& cards = image_.hdu.header;
    const auto along = [&](int axis) -> std::optional<std::int64_t> {
      const auto card = [axis](const char* stem, const char* end = "") {
        return fmt::format("{}{}{}", stem, axis, end);
      };
      std::optional<double> origin;
      if (cards.has(card("CRVAL", "A")) &&
          cards.text(card("CTYPE", "A")).value_or("LINEAR") == "LINEAR") {
        origin = cards.number(card("CRVAL", "A"));
        if (origin) *origin += 1 - cards.number(card("CRPIX", "A")).value_or(1);
      } else if (cards.number(fmt::format("LTM{0}_{0}", axis)).value_or(1) == 1) {
        origin = cards.number(card("LTV"));
        if (origin) *origin = -*origin;
      }
      constexpr double farthest = 1 << 30;
      if (!origin || *origin != std::round(*origin) || std::abs(*origin) > farthest) return {};
      return static_cast<std::int64_t>(*origin);
    };
    frame_.has_origin = along(1) || along(2);
    frame_.x0 = along(1).value_or(0);
    frame_.y0 = along(2).value_or(0);
  }

  /// Whether there is a mask that names its bits.
  bool read_mask() {
    const auto& [path, choice] = source_.mask;
    if (!path.empty()) {
      const fits::File file(path);
      return take_mask({file, choose_companion(file, choice, source_.image.hdu, mask_names)});
    }
    const Hdu* hdu = choice.empty() ? find_sibling(image_, mask_names) : &file_.image(choice);
    if (hdu == nullptr) hdu = untagged_plane(image_, 1);
    return hdu != nullptr && take_mask({file_, *hdu});
  }

  bool take_mask(const Stored& stored) {
    const Array words = stored.read_beside(frame_.image, threads_);
    const fits::Header& own = stored.hdu.header;
    const fits::Header& names = names_bits(own) ? own : stored.file.hdus().front().header;
    if (!names_bits(names)) {
      visit(words.type(), [&]<class T>(T) {
        mark("BAD", [word = words.pointer<T>()](std::int64_t at) { return word[at] != 0; });
      });
      return false;
    }
    frame_.planes = {};
    for (const std::string& keyword : names.keywords()) {
      if (!keyword.starts_with(plane_prefix)) continue;
      const std::int64_t bit = names.integer(keyword).value_or(-1);
      try {
        frame_.planes.define(keyword.substr(plane_prefix.size()),
                             std::clamp<std::int64_t>(bit, -1, std::numeric_limits<int>::max()));
      } catch (const Error& error) {
        stored.file.refuse("HDU {}: {}", stored.hdu.index, error.what());
      }
    }
    if (words.type() == DType::f32 || words.type() == DType::f64) {
      stored.file.refuse("HDU {} names mask bits, but does not hold plain integers",
                         stored.hdu.index);
    }
    frame_.mask = size_of(words.type()) <= 2 ? converted<std::uint16_t>(words, threads_)
                                             : converted<std::uint32_t>(words, threads_);
    return true;
  }

  void read_variance() {
    const auto& [path, choice] = source_.noise;
    if (!path.empty()) {
      const fits::File file(path);
      const std::string_view names = noise_names.at(static_cast<int>(source_.noise_kind));
      take_noise({file, choose_companion(file, choice, source_.image.hdu, names)},
                 source_.noise_kind);
      return;
    }
    if (!source_.detector.gain && !source_.detector.read_noise) {
      for (int kind = 0; kind < std::ssize(noise_names); ++kind) {
        const Hdu* hdu = find_sibling(image_, noise_names.at(kind));
        if (hdu == nullptr && kind == 0) hdu = untagged_plane(image_, 2);
        if (hdu == nullptr) continue;
        take_noise({file_, *hdu}, static_cast<NoiseKind>(kind));
        return;
      }
    }
    const Detector stated = Detector::from(all_cards_);
    if (source_.detector.read_noise && !source_.detector.gain && !stated.gain) {
      file_.refuse("a read noise needs a gain, and the header has none");
    }
    ModelledVariance model = model_variance(frame_.image, source_.detector, stated, threads_);
    frame_.variance = std::move(model.variance);
    frame_.variance_source = std::move(model.source);
    if (!model.warning.empty()) frame_.warnings.push_back(std::move(model.warning));
  }

  void take_noise(const Stored& stored, NoiseKind kind) {
    frame_.variance = converted<float>(stored.read_beside(frame_.image, threads_), threads_);
    frame_.variance_source = noise_words.at(static_cast<int>(kind));
    auto* const value = frame_.variance.pointer<float>();
    if (kind == NoiseKind::sigma) {
      for_each_pixel(frame_.image, threads_, [=](std::int64_t at) { value[at] *= value[at]; });
    } else if (kind == NoiseKind::weight) {
      mark("NO_DATA", [=](std::int64_t at) { return !(value[at] > 0); });
      for_each_pixel(frame_.image, threads_, [=](std::int64_t at) {
        value[at] = value[at] > 0 ? 1 / value[at] : std::numeric_limits<float>::infinity();
      });
    }
  }

  /// The header's level, or the top of the integer type if that is lower.
  std::optional<double> stated_saturation() {
    std::optional<double> level = image_.hdu.encoding.ceiling();
    for (const char* keyword : {"SATURATE", "SATLEVEL", "SATURATN"}) {
      const std::optional<double> stated = all_cards_.number(keyword);
      if (!stated || *stated <= 0) continue;
      if (*stated > measure_sky(frame_.image).level)
        return std::min(*stated, level.value_or(*stated));
      frame_.warnings.push_back(
          fmt::format("{} = {} is not above the sky, and was ignored.", keyword, *stated));
    }
    return level;
  }

  void mark_saturated(double level) {
    mark("SAT", [value = frame_.image.pointer<float>(),
                 top = static_cast<float>(level)](std::int64_t at) { return value[at] >= top; });
  }

  /// Sets the plane's bit wherever applies(pixel index).
  template <class Predicate>
  void mark(std::string_view plane, const Predicate& applies) {
    const int bit = frame_.planes.add(plane);
    const bool fresh = frame_.mask.empty();
    if (fresh) frame_.mask = Array(DType::u16, frame_.image.shape());
    if (bit >= 16) frame_.mask = converted<std::uint32_t>(frame_.mask, threads_);
    const auto set_in = [&]<class Word>(Word* words) {
      for_each_pixel(frame_.image, threads_, [=](std::int64_t at) {
        words[at] = (fresh ? 0 : words[at]) | (applies(at) ? Word{1} << bit : 0);
      });
    };
    frame_.mask.type() == DType::u16 ? set_in(frame_.mask.pointer<std::uint16_t>())
                                     : set_in(frame_.mask.pointer<std::uint32_t>());
  }

  const ExposureSource& source_;
  ThreadPool& threads_;
  const fits::File file_;
  const Stored image_;
  fits::Header all_cards_;  ///< The image's, and then the primary HDU's.
  Exposure frame_;
};

}  // namespace

Exposure read_exposure(const ExposureSource& source, ThreadPool& threads) {
  return Reader(source, threads).read();
}

}  // namespace calotype::io
