// Netpbm's grey and colour maps, binary and plain. Samples are kept whatever the stated maximum.
#include <cctype>
#include <cstdio>

#include "host/io/decoders/decoders.hpp"

namespace calotype::io {
namespace {

/// A comment reads as the line end that closes it.
int next_character(const InputFile& file) {
  int character = getc_unlocked(file.stream());
  if (character != '#') return character;
  while (character != '\n' && character != '\r' && character != EOF) {
    character = getc_unlocked(file.stream());
  }
  return character;
}

/// Also takes the one blank that ends the number.
std::int64_t next_number(const InputFile& file, std::string_view what, std::int64_t most) {
  int character = next_character(file);
  while (std::isspace(character) != 0) character = next_character(file);
  if (character == EOF) file.refuse_as_truncated();
  std::int64_t number = 0;
  for (; std::isdigit(character) != 0 && number <= most; character = next_character(file)) {
    number = 10 * number + (character - '0');
  }
  if (number > most || (character != EOF && std::isspace(character) == 0)) {
    file.refuse("{} must be a whole number from 0 to {}", what, most);
  }
  return number;
}

}  // namespace

Decoded decode_pnm(const InputFile& file) {
  char magic[2];
  file.read(magic, sizeof magic);
  const bool plain = magic[1] == '2' || magic[1] == '3';
  const int channels = magic[1] == '3' || magic[1] == '6' ? 3 : 1;
  constexpr std::int64_t any_side = std::int64_t{1} << 48;  // check_claim names the real limit.
  const std::int64_t width = next_number(file, "the width", any_side);
  const std::int64_t height = next_number(file, "the height", any_side);
  const std::int64_t maximum = next_number(file, "the maximum value", 65535);
  const DType type = maximum > 255 ? DType::u16 : DType::u8;
  file.check_claim(width, height, 8.0 * channels * size_of(type));

  const Array image(type, image_shape(width, height, channels));
  if (plain) {
    visit(type, [&]<class T>(T) {
      for (T& sample : image.span<T>()) sample = next_number(file, "a pixel", maximum);
    });
    return {image, maximum};
  }
  // A header that ends in CR LF would otherwise shift the picture by one byte.
  if (std::cmp_equal(file.remaining(), image.bytes() + 1) && file.peek(1) == "\n") {
    std::fseek(file.stream(), -1, SEEK_CUR);
    if (next_character(file) == '\r') next_character(file);
  }
  file.read_elements(image, std::endian::big);
  return {image, maximum};
}

}  // namespace calotype::io
