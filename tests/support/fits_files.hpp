// FITS files made byte by byte, without the writer under test.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "calotype/array.hpp"

#include "host/io/text_input.hpp"

namespace calotype::test {

template <class T>
std::string big_endian(const std::vector<T>& values) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (auto at = bytes.begin(); at != bytes.end(); at += sizeof(T))
    std::reverse(at, at + sizeof(T));
  return bytes;
}

/// `cards` is a list such as "BITPIX=8|NAXIS=0". An item with no '=' in its first nine bytes is
/// taken as it stands.
inline std::string raw_hdu(const std::string& cards, std::string data = {}) {
  std::string header;
  for (io::Words items(cards, "|"); !items.done();) {
    const std::string_view item = items.next();
    const std::size_t equals = item.find('=');
    const std::string_view value = item.substr(equals + 1);
    const std::string card = equals > 8 ? std::string(item)
                                        : fmt::format("{:8}= {:>{}}", item.substr(0, equals), value,
                                                      value.starts_with('\'') ? 1 : 20);
    header += fmt::format("{:80}", card);
  }
  header += "END";
  header.resize((header.size() + 2879) / 2880 * 2880, ' ');
  data.resize((data.size() + 2879) / 2880 * 2880, '\0');
  return header + data;
}

inline std::string empty_primary(const std::string& cards = {}) {
  return raw_hdu("SIMPLE=T|BITPIX=8|NAXIS=0|" + cards);
}

template <class T>
std::string image_cards(std::size_t width, const std::vector<T>& samples) {
  return fmt::format("BITPIX={}{}|NAXIS=2|NAXIS1={}|NAXIS2={}|", std::is_integral_v<T> ? "" : "-",
                     8 * sizeof(T), width, samples.size() / width);
}

template <class T>
std::string primary_image(int width, const std::vector<T>& samples, const std::string& cards = {}) {
  return raw_hdu("SIMPLE=T|" + image_cards(width, samples) + cards, big_endian(samples));
}

template <class T>
std::string image_extension(int width, const std::vector<T>& samples,
                            const std::string& cards = {}) {
  return raw_hdu(
      "XTENSION='IMAGE   '|" + image_cards(width, samples) + "PCOUNT=0|GCOUNT=1|" + cards,
      big_endian(samples));
}

/// The elements of a packed host array.
template <class T = float>
std::vector<T> elements(const View& view) {
  return {view.span<T>().begin(), view.span<T>().end()};
}

}  // namespace calotype::test
