#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstring>
#include <memory>

#include "calotype/interop/element_type.hpp"

#include "host/io/decoders/decoders.hpp"
#include "host/io/image_stack.hpp"

namespace calotype::io {
namespace {

/// An open TIFF that keeps the library's first complaint, and lets it print none.
class Tiff {
 public:
  explicit Tiff(const InputFile& file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &complaint_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_jpeg_warning, &jpeg_warning_);
    // "m": not mapped, so that a file that shrinks is an error and not a signal.
    handle_.reset(TIFFOpenExt(file.path().c_str(), "rm", options.get()));
    require(handle_ != nullptr);
  }

  operator TIFF*() const { return handle_.get(); }

  template <class T>
  T field(std::uint32_t tag, T value = 0) const {
    TIFFGetFieldDefaulted(handle_.get(), tag, &value);
    return value;
  }
  std::int64_t width() const { return field<std::uint32_t>(TIFFTAG_IMAGEWIDTH); }
  std::int64_t height() const { return field<std::uint32_t>(TIFFTAG_IMAGELENGTH); }
  int bits() const { return field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE); }
  int channels() const { return field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL); }

  /// The pieces that are compressed one by one: tiles, or strips of the image's width.
  bool tiled() const { return TIFFIsTiled(*this) != 0; }
  std::int64_t block_width() const {
    return tiled() ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width();
  }
  std::int64_t block_height() const {
    if (tiled()) return field<std::uint32_t>(TIFFTAG_TILELENGTH);
    return std::min<std::int64_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height());
  }

  void require(bool succeeded) const {
    if (jpeg_warning_[0] != '\0') file_.refuse("the TIFF is damaged: {}", jpeg_warning_.data());
    if (!succeeded) file_.refuse("the TIFF is truncated or unreadable: {}", complaint_.data());
  }

 private:
  using Message = std::array<char, 256>;

  static int keep_first(TIFF*, void* kept, const char*, const char* format, va_list values) {
    auto& message = *static_cast<Message*>(kept);
    if (message[0] == '\0') std::vsnprintf(message.data(), message.size(), format, values);
    return 1;
  }

  /// The JPEG library only warns of damage, and goes on with made-up pixels.
  static int keep_jpeg_warning(TIFF* tiff, void* kept, const char* module, const char* format,
                               va_list values) {
    const bool from_jpeg = module != nullptr && std::string_view(module) == "JPEGLib";
    return from_jpeg ? keep_first(tiff, kept, module, format, values) : 1;
  }

  const InputFile& file_;
  mutable Message jpeg_warning_{};
  mutable Message complaint_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

void check_claims(const Tiff& tiff, const InputFile& file) {
  // LZW packs best of the general schemes; a fax takes one bit for a blank row.
  constexpr double best_lzw_ratio = 4096;
  const double best_ratio = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE ? 1
                            : tiff.bits() == 1 ? max_image_side
                                               : best_lzw_ratio;
  const double least_bits = tiff.bits() / best_ratio;
  file.check_claim(tiff.width(), tiff.height(), least_bits);
  file.check_claim(tiff.block_width(), tiff.block_height(), least_bits);
  if (tiff.channels() > 4) file.refuse("an image has at most 4 channels, not {}", tiff.channels());
}

/// Reading only the first page of a stack would pass for a result on all of it.
void refuse_stack(const Tiff& tiff, const InputFile& file) {
  const Dims first{tiff.height(), tiff.width()};
  if (TIFFLastDirectory(tiff) != 0) return;
  if (TIFFReadDirectory(tiff) != 0 && Dims{tiff.height(), tiff.width()} == first &&
      tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) != FILETYPE_MASK) {
    file.refuse("the TIFF is a stack of images; save each page as a file of its own");
  }
  tiff.require(TIFFSetDirectory(tiff, 0) != 0);
}

DType sample_type(const Tiff& tiff, const InputFile& file) {
  using detail::ElementType;
  const int format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const int code = format == SAMPLEFORMAT_IEEEFP ? ElementType::floating_point
                   : format == SAMPLEFORMAT_INT  ? ElementType::signed_integer
                                                 : ElementType::unsigned_integer;
  if (format > SAMPLEFORMAT_VOID) file.refuse("the TIFF holds complex numbers");
  try {
    return detail::dtype_of({code, tiff.bits()});
  } catch (const Error&) {
    file.refuse(
        "TIFF samples must be integers of 8, 16, 32 or 64 bits or floats of 32 or 64; "
        "these have {} bits",
        tiff.bits());
  }
}

/// The samples as they are stored. Channels in separate planes stay so, behind strides.
Array read_samples(const Tiff& tiff, DType type) {
  const std::int64_t width = tiff.width();
  const std::int64_t height = tiff.height();
  const bool planar = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const int planes = planar ? tiff.channels() : 1;
  const int interleaved = tiff.channels() / planes;
  const std::int64_t pixel_bytes = interleaved * size_of(type);
  const Array image(type, {planes, height, width, interleaved});
  const Array block(type, {tiff.block_height(), tiff.block_width(), interleaved});
  const auto read_block = tiff.tiled() ? TIFFReadEncodedTile : TIFFReadEncodedStrip;

  std::uint32_t index = 0;
  for (int plane = 0; plane < planes; ++plane) {
    for (std::int64_t top = 0; top < height; top += block.rows()) {
      const std::int64_t rows = std::min(block.rows(), height - top);
      for (std::int64_t left = 0; left < width; left += block.columns()) {
        tiff.require(read_block(tiff, index++, block.data(), block.bytes()) >=
                     rows * block.columns() * pixel_bytes);
        for (std::int64_t y = 0; y < rows; ++y) {
          const std::int64_t pixel = (plane * height + top + y) * width + left;
          std::memcpy(static_cast<std::byte*>(image.data()) + pixel * pixel_bytes,
                      block.slice(0, y, y + 1).data(),
                      std::min(block.columns(), width - left) * pixel_bytes);
        }
      }
    }
  }
  const Dims shape = image_shape(width, height, tiff.channels());
  if (planes == 1) return {View(image.data(), type, shape), image.owner()};
  return {View(image.data(), type, shape, {width, 1, width * height}), image.owner()};
}

/// For a file in which larger values are darker.
void invert_grey(const View& image) {
  visit(image.type(), [&]<class T>(T) {
    for (std::int64_t y = 0; y < image.rows(); ++y) {
      T* const row = &image.at<T>(y);
      for (std::int64_t x = 0; x < image.columns(); ++x) {
        T& grey = row[x * image.strides()[1]];
        if constexpr (std::is_integral_v<T>) {
          grey = ~grey;
        } else {
          grey = 1 - grey;
        }
      }
    }
  });
}

/// Palettes, YCbCr, CMYK and samples of under 8 bits, as they are displayed.
Array read_rendered(const Tiff& tiff, bool grey) {
  const Array pixels(DType::u32, {tiff.height(), tiff.width()});
  // Asking for the file's own orientation leaves the rows as they are stored.
  const int orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  tiff.require(TIFFReadRGBAImageOriented(tiff, tiff.width(), tiff.height(),
                                         pixels.pointer<std::uint32_t>(), orientation, 1) != 0);
  const std::int64_t row = 4 * tiff.width();
  return {View(pixels.data(), DType::u8, image_shape(tiff.width(), tiff.height(), grey ? 1 : 3),
               grey ? Dims{row, 4} : Dims{row, 4, 1}),
          pixels.owner()};
}

Array read_current_page(const Tiff& tiff, const InputFile& file) {
  check_claims(tiff, file);
  const int meaning = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool grey = meaning == PHOTOMETRIC_MINISBLACK || meaning == PHOTOMETRIC_MINISWHITE;
  if (tiff.bits() < 8 || (!grey && meaning != PHOTOMETRIC_RGB)) return read_rendered(tiff, grey);
  Array samples = read_samples(tiff, sample_type(tiff, file));
  if (meaning == PHOTOMETRIC_MINISWHITE) invert_grey(samples);
  return samples;
}

}  // namespace

Decoded decode_tiff(const InputFile& file) {
  const Tiff tiff(file);
  refuse_stack(tiff, file);
  std::uint16_t compression = COMPRESSION_NONE;
  TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
  return {.pixels = read_current_page(tiff, file), .is_lossy = compression == COMPRESSION_JPEG};
}

std::vector<std::uint64_t> list_pages(const std::filesystem::path& path) {
  const InputFile file(path);
  if (const std::string start = file.peek(2); start != "II" && start != "MM") return {};
  const Tiff tiff(file);
  const std::int64_t width = tiff.width();
  std::vector<std::uint64_t> pages{TIFFCurrentDirOffset(tiff)};
  while (TIFFLastDirectory(tiff) == 0) {
    if (TIFFReadDirectory(tiff) == 0) {
      pages.push_back(file.size());
      break;
    }
    // Some writers do not mark the thumbnail that follows a lone image.
    const bool is_thumbnail =
        pages.size() == 1 && TIFFLastDirectory(tiff) != 0 && tiff.width() < width;
    const auto kind = tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    if (!is_thumbnail && (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages.push_back(TIFFCurrentDirOffset(tiff));
    }
  }
  if (pages.size() == 1) pages.clear();
  return pages;
}

Array read_page(const std::filesystem::path& path, std::uint64_t offset) {
  const InputFile file(path);
  const Tiff tiff(file);
  if (TIFFSetSubDirectory(tiff, offset) == 0) file.refuse("the TIFF is truncated or damaged");
  return read_current_page(tiff, file);
}

}  // namespace calotype::io
