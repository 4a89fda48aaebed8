#pragma once

#include <string_view>
#include <vector>

#include "host/io/clean/observation.hpp"
#include "host/io/fits/writer.hpp"

namespace calotype::io {

/// An image with the axes and cards of the dirty one, written plane by plane.
class CubeWriter {
 public:
  enum class Unit { per_pixel, per_beam };

  /// `observation` must outlive it.
  CubeWriter(OutputFile& file, const Observation& observation, Unit unit, std::string_view history,
             ThreadPool& threads);

  /// The next plane, packed f32 on the host.
  void add(const View& plane, const Beam& beam);
  void finish();

 private:
  void add_beam_table(const fits::Wcs& wcs);

  const Observation& observation_;
  fits::Writer writer_;
  bool lists_beams_;
  std::vector<Beam> beams_;
};

}  // namespace calotype::io
