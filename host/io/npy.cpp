#include "host/io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "host/io/decoders/decoders.hpp"
#include "host/io/text_input.hpp"

namespace calotype::io {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view signature = "\x93NUMPY";

/// "u1", "f4" and so on.
std::string code_of(DType type) { return fmt::format("{}{}", name_of(type)[0], size_of(type)); }

struct Header {
  std::string descr;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
Header read_header(const InputFile& file) {
  const std::string text = read_npy_header(file);
  const auto words_after = [&](std::string_view key, char last) {
    const std::size_t found = text.find(key);
    if (found == std::string::npos) file.refuse("the NumPy header has no '{}'", key);
    const std::string_view rest = std::string_view(text).substr(found + key.size());
    return Words(rest.substr(0, rest.find(last)), " '\":,(}L");
  };
  Header header{std::string(words_after("descr", ',').next()),
                words_after("fortran_order", ',').next() == "True",
                {}};
  for (Words extents = words_after("shape", ')'); !extents.done();) {
    const auto extent = parse_number<std::int64_t>(extents.next());
    if (!extent) file.refuse("the shape in the NumPy header is damaged");
    header.shape.push_back(*extent);
  }
  return header;
}

DType stored_type(std::string_view code, const InputFile& file) {
  if (code == "b1") return DType::u8;
  if (code == "f2") return DType::u16;
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    if (code == code_of(static_cast<DType>(index))) return static_cast<DType>(index);
  }
  file.refuse("the array must hold booleans, integers or floats, not '{}'", code);
}

float half_to_float(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const int mantissa = half & 1023;
  float magnitude =
      std::ldexp(static_cast<float>(exponent == 0 ? 2 * mantissa : 1024 + mantissa), exponent - 25);
  if (exponent == 31)
    magnitude = mantissa == 0 ? HUGE_VALF : std::numeric_limits<float>::quiet_NaN();
  return half >> 15 != 0 ? -magnitude : magnitude;
}

}  // namespace

Decoded decode_npy(const InputFile& file) {
  const auto [descr, fortran_order, extents] = read_header(file);
  const std::string code = descr.substr(descr.empty() ? 0 : 1);
  const DType type = stored_type(code, file);
  // Networks put the channels first. More than four of them cannot be meant, so that is plain.
  const bool channels_first = extents.size() == 3 && extents[0] <= 4 && extents[2] > 4;
  const auto [row, column, channel] = channels_first ? std::array{1, 2, 0} : std::array{0, 1, 2};
  const std::int64_t channels = extents.size() == 3 ? extents[channel] : 1;
  if (extents.size() < 2 || extents.size() > 3 || channels < 1 || channels > 4) {
    file.refuse("an image is rows x columns, with up to 4 channels; this array is ({})",
                fmt::join(extents, ", "));
  }
  file.check_claim(extents[column], extents[row], 8.0 * size_of(type) * channels);

  std::vector<std::int64_t> stored = extents;
  if (fortran_order) std::ranges::reverse(stored);
  Array data(type, Dims(stored));
  file.read_elements(data, descr[0] == '>' ? std::endian::big : std::endian::little);
  if (code == "f2") {
    const Array floats(DType::f32, data.shape());
    std::ranges::transform(data.span<std::uint16_t>(), floats.pointer<float>(), half_to_float);
    data = floats;
  }
  const auto stride = [&, reversed = fortran_order](int axis) {
    return data.strides()[reversed ? data.rank() - 1 - axis : axis];
  };
  const Dims strides = channels == 1 ? Dims{stride(row), stride(column)}
                                     : Dims{stride(row), stride(column), stride(channel)};
  return {{View(data.data(), data.type(), image_shape(extents[column], extents[row], channels),
                strides),
           data.owner()},
          code == "b1" ? std::optional(1.0) : std::nullopt};
}

std::string read_npy_header(const InputFile& file) {
  char start[signature.size() + 2];
  file.read(start, sizeof start);
  if (std::string_view(start, signature.size()) != signature)
    file.refuse("this is not a NumPy file");
  std::uint32_t length = 0;
  file.read(&length, start[signature.size()] == 1 ? 2 : 4);
  if (length > file.remaining()) file.refuse_as_truncated();
  std::string text(length, '\0');
  file.read(text.data(), length);
  return text;
}

void write_npy_header(OutputFile& file, std::string_view descr, const Dims& shape) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                                   descr, fmt::join(shape, ", "), shape.rank() == 1 ? "," : "");
  constexpr std::size_t preamble = signature.size() + 4;
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ').push_back('\n');
  file.write(std::string(signature) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
             static_cast<char>(header.size() / 256) + header);
}

void write_npy(OutputFile& file, const View& array) {
  write_npy_header(file, fmt::format("'<{}'", code_of(array.type())), array.shape());
  visit(array.type(), [&]<class T>(T) {
    file.write({reinterpret_cast<const char*>(array.span<T>().data()), array.bytes()});
  });
}

}  // namespace calotype::io
