#include "host/io/clean/cube_writer.hpp"

#include <array>

namespace calotype::io {

CubeWriter::CubeWriter(OutputFile& file, const Observation& observation, Unit unit,
                       std::string_view history, ThreadPool& threads)
    : observation_(observation),
      writer_(file, fits::Compression::none, threads),
      lists_beams_(unit == Unit::per_beam && observation.wcs() && !observation.one_beam()) {
  fits::Header cards = observation.dirty().cards().filtered(
      [](std::string_view keyword) { return !fits::matches(keyword, "BMAJ BMIN BPA CASAMBM"); });
  const std::optional<std::string> foreign = observation.dirty().foreign_unit();
  if (!foreign) {
    cards.set("BUNIT", unit == Unit::per_beam ? "JY/BEAM" : "JY/PIXEL");
  } else if (unit == Unit::per_pixel) {
    cards.set("BUNIT", fmt::format("({}) beam/pixel", *foreign));
  }
  const std::optional<fits::Wcs>& wcs = observation.wcs();
  const std::optional<Beam>& one_beam = observation.one_beam();
  if (lists_beams_) {
    cards.set("CASAMBM", true, "each plane's beam is in the table BEAMS");
  } else if (unit == Unit::per_beam && wcs && one_beam) {
    const SkyBeam beam = on_the_sky(*one_beam, *wcs);
    cards.set("BMAJ", beam.major, "degrees");
    cards.set("BMIN", beam.minor, "degrees");
    cards.set("BPA", beam.angle, "degrees, from north through east");
  }
  cards.add_history(history);
  writer_.begin_image(cards, DType::f32, observation.dirty().shape());
}

void CubeWriter::add(const View& plane, const Beam& beam) {
  writer_.add_piece(plane);
  beams_.push_back(beam);
}

void CubeWriter::finish() {
  writer_.end_image();
  if (const std::optional<fits::Wcs>& wcs = observation_.wcs(); wcs && lists_beams_) {
    add_beam_table(*wcs);
  }
  writer_.finish();
}

/// As CASA writes it: in floats, with the channel running fastest.
void CubeWriter::add_beam_table(const fits::Wcs& wcs) {
  const Cube& dirty = observation_.dirty();
  std::vector<float> major(beams_.size());
  std::vector<float> minor(beams_.size());
  std::vector<float> angle(beams_.size());
  std::vector<std::int32_t> channel(beams_.size());
  std::vector<std::int32_t> pol(beams_.size());
  for (std::int64_t plane = 0; plane < std::ssize(beams_); ++plane) {
    const PlaneIndex index = dirty.index_of(plane);
    const std::int64_t row = index.stokes * dirty.channels() + index.channel;
    const SkyBeam beam = on_the_sky(beams_[plane], wcs);
    major[row] = static_cast<float>(beam.major * arcseconds_per_degree);
    minor[row] = static_cast<float>(beam.minor * arcseconds_per_degree);
    angle[row] = static_cast<float>(beam.angle);
    channel[row] = static_cast<std::int32_t>(index.channel);
    pol[row] = static_cast<std::int32_t>(index.stokes);
  }
  fits::Header cards;
  cards.set("TUNIT1", "arcsec");
  cards.set("TUNIT2", "arcsec");
  cards.set("TUNIT3", "deg");
  cards.set("EXTNAME", "BEAMS");
  cards.set("EXTVER", 1);
  cards.set("NCHAN", dirty.channels());
  cards.set("NPOL", dirty.stokes());
  writer_.add_table(
      cards,
      std::array<fits::Column, 5>{
          {{"BMAJ", major}, {"BMIN", minor}, {"BPA", angle}, {"CHAN", channel}, {"POL", pol}}});
}

}  // namespace calotype::io
