#include "host/io/fits/hdu.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "runtime/fail.hpp"

namespace calotype::io::fits {
namespace {

constexpr auto invalid = Error::Kind::invalid_input;
constexpr std::int64_t max_axes = 999;
/// A little beyond what PLIO and HCOMPRESS reach on a constant image.
constexpr double most_pixels_per_byte = 4096;

std::int64_t count_in(const Header& header, const std::string& keyword,
                      std::optional<std::int64_t> fallback = {},
                      std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
  const std::optional<std::int64_t> value =
      header.has(keyword) ? header.integer(keyword) : fallback;
  if (!value || *value < 0 || *value > most) {
    fail(invalid, "the header is damaged: {} is missing or wrong", keyword);
  }
  return *value;
}

int bitpix_in(const Header& header, const std::string& keyword) {
  for (const int bitpix : {8, 16, 32, 64, -32, -64}) {
    if (header.integer(keyword) == bitpix) return bitpix;
  }
  fail(invalid, "the header is damaged: {} is not 8, 16, 32, 64, -32 or -64", keyword);
}

std::vector<std::int64_t> axes_in(const Header& header, const std::string& keyword) {
  std::vector<std::int64_t> axes(count_in(header, keyword, {}, max_axes));
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    axes[axis] = count_in(header, keyword + std::to_string(axis + 1));
  }
  return axes;
}

/// In double, which a damaged header cannot overflow into a small number.
double product(std::span<const std::int64_t> axes) {
  return axes.empty() ? 0 : std::accumulate(axes.begin(), axes.end(), 1.0, std::multiplies());
}

Encoding encoding_in(const Header& header, const std::string& bitpix_keyword) {
  for (const char* keyword : {"BSCALE", "BZERO"}) {
    if (header.has(keyword) && !header.number(keyword)) {
      fail(invalid, "the header is damaged: {} is not a number", keyword);
    }
  }
  Encoding encoding{bitpix_in(header, bitpix_keyword), header.number("BSCALE").value_or(1),
                    header.number("BZERO").value_or(0)};
  if (encoding.bitpix > 0) {
    encoding.blank = header.integer(header.has("ZBLANK") ? "ZBLANK" : "BLANK");
  }
  return encoding;
}

std::vector<std::int64_t> tile_of(const Hdu& hdu) {
  std::vector<std::int64_t> tile;
  double tiles = 1;
  for (const std::int64_t extent : hdu.axes) {
    const std::string keyword = fmt::format("ZTILE{}", tile.size() + 1);
    tile.push_back(count_in(hdu.header, keyword, tile.empty() ? extent : 1, max_image_side));
    if (tile.back() == 0) fail(invalid, "the header is damaged: {} is 0", keyword);
    const std::int64_t along_axis = (extent - 1) / tile.back() + 1;
    tiles *= along_axis;
  }
  if (tiles != count_in(hdu.header, "NAXIS2") ||
      product(hdu.axes) > most_pixels_per_byte * hdu.data_bytes) {
    fail(invalid, "its {} bytes of tiles cannot hold the {} x {} pixels that the header claims",
         hdu.data_bytes, hdu.width(), hdu.height());
  }
  return tile;
}

}  // namespace

Hdu Hdu::parse(int index, Header header, std::int64_t data_start, std::int64_t bytes_left) {
  Hdu hdu{index, std::move(header), data_start};
  const Header& cards = hdu.header;
  const std::vector<std::int64_t> stored = axes_in(cards, "NAXIS");
  const bool tiled = cards.flag("ZIMAGE") && cards.text("XTENSION") == "BINTABLE";
  if (tiled || index == 0 || cards.text("XTENSION") == "IMAGE") {
    hdu.axes = tiled ? axes_in(cards, "ZNAXIS") : stored;
    if (product(hdu.axes) == 0) hdu.axes.clear();
  }
  if (hdu.is_image() && std::max(hdu.width(), hdu.height()) > max_image_side) {
    fail(invalid, "the header claims {} x {} pixels; a side must be from 1 to {}", hdu.width(),
         hdu.height(), max_image_side);
  }

  // Random groups mark themselves with a first axis of 0, which does not count.
  const bool groups = cards.flag("GROUPS") && !stored.empty() && stored[0] == 0;
  double samples = product(std::span(stored).subspan(groups ? 1 : 0));
  if (tiled || !hdu.is_image()) {
    samples = (samples + count_in(cards, "PCOUNT", 0)) * count_in(cards, "GCOUNT", 1);
  }
  const double bytes = samples * Encoding{bitpix_in(cards, "BITPIX")}.sample_bytes();
  if (!(bytes <= bytes_left)) {
    fail(invalid, "the file is truncated: the header claims {:.0f} bytes of data, and {} follow it",
         bytes, bytes_left);
  }
  hdu.data_bytes = static_cast<std::int64_t>(bytes);

  if (hdu.is_image()) hdu.encoding = encoding_in(cards, tiled ? "ZBITPIX" : "BITPIX");
  if (hdu.is_image() && tiled) hdu.tile = tile_of(hdu);
  return hdu;
}

std::int64_t Hdu::planes() const {
  return static_cast<std::int64_t>(product(axes)) / (width() * height());
}

bool Hdu::is_named(std::string_view names) const {
  return std::ranges::any_of(std::array{"EXTNAME", "EXTTYPE"}, [&](const char* keyword) {
    std::string name = header.text(keyword).value_or("");
    for (char& letter : name) letter = std::toupper(letter);
    return matches(name, names);
  });
}

}  // namespace calotype::io::fits
