#include <fmt/core.h>

#include "host/io/convolve/exposure.hpp"

namespace calotype::io {
namespace {

/// World coordinates and their distortions, which hold for every plane.
constexpr std::string_view coordinate_keywords =
    "WCSAXES RADESYS RADECSYS EQUINOX LONPOLE LATPOLE CTYPE# CUNIT# CRVAL# CRPIX# CDELT# CROTA# "
    "CD#_# PC#_# PV#_# A_#_# B_#_# AP_#_# BP_#_# A_ORDER B_ORDER AP_ORDER BP_ORDER LTV# LTM#_#";

/// As afw states it, unless the input uses the coordinate system A for something else.
void state_origin(fits::Header& header, int axis, std::int64_t origin) {
  if (header.text(fmt::format("CTYPE{}A", axis)).value_or("LINEAR") != "LINEAR") return;
  header.set(fmt::format("CTYPE{}A", axis), "LINEAR");
  header.set(fmt::format("CRPIX{}A", axis), 1);
  header.set(fmt::format("CRVAL{}A", axis), origin, "the first pixel, in the parent frame");
}

fits::Header plane_header(std::string_view name, const MaskedView& frame,
                          const fits::Header& cards) {
  fits::Header header;
  header.set("INHERIT", true);
  header.set("EXTNAME", name);
  header.set("EXTTYPE", name);
  header.merge(cards);
  // A frame without an origin must not gain one, or it would pass for a cut-out at (0, 0).
  if (frame.x0 != 0 || frame.y0 != 0) {
    state_origin(header, 1, frame.x0);
    state_origin(header, 2, frame.y0);
  }
  return header;
}

}  // namespace

void write_exposure(fits::Writer& writer, const MaskedView& frame, const ExposureCards& cards) {
  writer.add_primary(cards.primary);
  writer.add_image(plane_header("IMAGE", frame, cards.image), frame.image);

  const fits::Header coordinates = cards.image.filtered(
      [](std::string_view keyword) { return fits::matches(keyword, coordinate_keywords); });
  if (!frame.mask.empty()) {
    fits::Header header = plane_header("MASK", frame, coordinates);
    for (int bit = 0; bit < MaskPlanes::max_bits; ++bit) {
      if (!frame.planes.name(bit).empty()) header.set("MP_" + frame.planes.name(bit), bit);
    }
    // afw's masks are int32, or uint16 in older files.
    const DType type = size_of(frame.mask.type()) == 2 ? DType::u16 : DType::i32;
    writer.add_image(header, View(frame.mask.data(), type, frame.mask.shape()));
  }
  if (!frame.variance.empty()) {
    writer.add_image(plane_header("VARIANCE", frame, coordinates), frame.variance);
  }
}

}  // namespace calotype::io
