#include "host/io/fits/encoding.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace calotype::io::fits {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Word>
Word swapped(Word word) {
  if constexpr (sizeof word == 2) return __builtin_bswap16(word);
  if constexpr (sizeof word == 4) return __builtin_bswap32(word);
  if constexpr (sizeof word == 8) return __builtin_bswap64(word);
  return word;
}

/// Copies elements of any type with their bytes reversed, and then XORed with `flip`.
template <class Word>
void swap_words(const void* source, void* target, std::int64_t count, Word flip) {
  const auto* const from = static_cast<const std::byte*>(source);
  auto* const to = static_cast<std::byte*>(target);
  for (std::int64_t index = 0; index < count; ++index) {
    Word word;
    std::memcpy(&word, from + index * sizeof word, sizeof word);
    word = swapped(word) ^ flip;
    std::memcpy(to + index * sizeof word, &word, sizeof word);
  }
}

void swap_bytes(const void* from, void* to, std::int64_t count, std::int64_t size,
                std::uint64_t flip) {
  if (size == 1) swap_words<std::uint8_t>(from, to, count, flip);
  if (size == 2) swap_words<std::uint16_t>(from, to, count, flip);
  if (size == 4) swap_words<std::uint32_t>(from, to, count, flip);
  if (size == 8) swap_words<std::uint64_t>(from, to, count, flip);
}

/// The type whose values the encoding stores exactly, if there is one.
std::optional<DType> exact_type(const Encoding& encoding) {
  if (encoding.scale != 1 || encoding.blank) return {};
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const Encoding candidate = Encoding::of(static_cast<DType>(index));
    if (candidate.bitpix == encoding.bitpix && candidate.zero == encoding.zero) {
      return static_cast<DType>(index);
    }
  }
  return {};
}

template <class Value>
void decode_scaled(const Encoding& encoding, const std::byte* samples, Value* values,
                   std::int64_t count) {
  visit(*exact_type({encoding.bitpix}), [&]<class Sample>(Sample) {
    const auto [bitpix, scale, zero, blank] = encoding;
    for (std::int64_t index = 0; index < count; ++index) {
      Sample sample;
      swap_bytes(samples + index * sizeof sample, &sample, 1, sizeof sample, 0);
      const bool is_blank = blank && static_cast<std::int64_t>(sample) == *blank;
      values[index] = is_blank ? std::numeric_limits<Value>::quiet_NaN() : zero + scale * sample;
    }
  });
}

}  // namespace

Encoding Encoding::of(DType type) {
  return visit(type, []<class T>(T) -> Encoding {
    constexpr int bits = 8 * sizeof(T);
    if (std::is_floating_point_v<T>) return {-bits};
    // FITS bytes are unsigned and its wider integers signed; the others are offset by half a range.
    if (std::is_signed_v<T> == (bits > 8)) return {bits};
    return {bits, 1, std::ldexp(bits > 8 ? 1.0 : -1.0, bits - 1)};
  });
}

DType Encoding::type() const {
  return exact_type(*this).value_or(bitpix >= 32 || bitpix == -64 ? DType::f64 : DType::f32);
}

std::optional<double> Encoding::ceiling() const {
  if (bitpix < 0 || scale <= 0) return {};
  return zero + scale * (bitpix == 8 ? 255 : std::ldexp(1.0, bitpix - 1) - 1);
}

void Encoding::decode(const std::byte* samples, void* values, std::int64_t count) const {
  if (exact_type(*this)) {
    // Adding half the range flips the top bit.
    swap_bytes(samples, values, count, sample_bytes(), static_cast<std::uint64_t>(std::abs(zero)));
  } else if (type() == DType::f32) {
    decode_scaled(*this, samples, static_cast<float*>(values), count);
  } else {
    decode_scaled(*this, samples, static_cast<double*>(values), count);
  }
}

void Encoding::encode(const void* values, std::byte* samples, std::int64_t count) const {
  // After the swap, the top bit is in the lowest byte.
  swap_bytes(values, samples, count, sample_bytes(), zero != 0 ? 0x80 : 0);
}

void Encoding::describe_offset(Header& header) const {
  if (zero == 0) return;
  header.set("BSCALE", 1);
  if (zero < 0) header.set("BZERO", static_cast<std::int64_t>(zero));
  if (zero > 0) header.set("BZERO", static_cast<std::uint64_t>(zero));
}

}  // namespace calotype::io::fits
