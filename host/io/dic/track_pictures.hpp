// Pictures of tracked sectors: where they went, and their shift and angle against the frame.
#pragma once

#include <cstdint>
#include <vector>

#include "calotype/track.hpp"

#include "host/io/dic/pictures.hpp"

namespace calotype::io {

class TrackPictures {
 public:
  /// Takes the result that `tracker` has just given. Frames left out are gaps in the curves.
  void add(std::int64_t number, const TrackedFrame& frame, const Tracker& tracker);
  /// Ends the series: takes each outline as it lies in the tracker's last frame.
  void finish(const Tracker& tracker);

  /// Over that frame: each outline in grey as it began, and in colour as it ended.
  void write_outlines(OutputFile& file, const View& image) const;
  /// These two are means over the valid sectors.
  void write_shifts(OutputFile& file) const;
  void write_angles(OutputFile& file) const;

 private:
  struct Outline {
    Point2 centre;
    std::vector<std::int64_t> rows;  ///< Of the sector's points.
    std::vector<Point2> before;
    std::vector<Point2> after = {};
  };

  std::vector<Outline> outlines_;
  std::vector<Curve> shifts_{{"u", {}}, {"v", {}}};
  Curve angles_{"angle", {}};
};

}  // namespace calotype::io
