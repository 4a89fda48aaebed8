#include <algorithm>
#include <cctype>

#include "calotype/masked_image.hpp"

#include "host/common/text_lists.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

constexpr std::array<std::string_view, 11> standard_names{
    "BAD",     "SAT",     "INTRP",     "CR",    "EDGE", "DETECTED", "DETECTED_NEGATIVE",
    "SUSPECT", "NO_DATA", "VIGNETTED", "STREAK"};

bool same_name(std::string_view a, std::string_view b) {
  const auto upper = [](unsigned char letter) { return std::toupper(letter); };
  return std::ranges::equal(a, b, {}, upper, upper);
}

}  // namespace

MaskPlanes MaskPlanes::standard() {
  MaskPlanes planes;
  std::ranges::copy(standard_names, planes.names_.begin());
  return planes;
}

std::optional<int> MaskPlanes::find(std::string_view name) const {
  for (int bit = 0; bit < max_bits; ++bit) {
    if (!name.empty() && same_name(names_[bit], name)) return bit;
  }
  return {};
}

std::uint32_t MaskPlanes::bits(std::string_view names) const {
  std::uint32_t word = 0;
  for (const std::string_view name : split_list(names)) {
    if (const std::optional<int> bit = find(name)) word |= 1U << *bit;
  }
  return word;
}

void MaskPlanes::define(std::string_view name, int bit) {
  if (name.empty() || bit < 0 || bit >= max_bits) {
    fail(Error::Kind::invalid_input, "mask plane '{}' needs a name and a bit from 0 to {}, not {}",
         name, max_bits - 1, bit);
  }
  if (const std::optional<int> known = find(name); known && known != bit) {
    fail(Error::Kind::invalid_input, "mask plane {} is both bit {} and bit {}", name, *known, bit);
  }
  if (!names_[bit].empty() && !same_name(names_[bit], name)) {
    fail(Error::Kind::invalid_input, "mask bit {} is both {} and {}", bit, names_[bit], name);
  }
  names_[bit] = name;
}

int MaskPlanes::add(std::string_view name) {
  if (const std::optional<int> known = find(name)) return *known;
  // Above the named bits while there is room, since a gap among them may be in use without a name.
  int bit = max_bits;
  while (bit > 0 && names_[bit - 1].empty()) --bit;
  if (bit == max_bits) bit = static_cast<int>(std::ranges::find(names_, "") - names_.begin());
  if (bit == max_bits) {
    fail(Error::Kind::invalid_input, "all {} mask bits are taken, and {} needs one", max_bits,
         name);
  }
  define(name, bit);
  return bit;
}

}  // namespace calotype
