// A building of 98 boxes, photographed from all round, whose 3D edges are known. Metres, z up.
#pragma once

#include <cstdint>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/lines.hpp"

namespace calotype::scenes {

struct BlockStyle {
  int views = 36;    ///< Evenly spaced on a circle.
  double scale = 1;  ///< Of the images, which are 1280 x 960 at 1.
  double noise = 2;  ///< Standard deviation, in grey levels.
  std::uint64_t seed = 1;
};

/// Its methods may be called from several threads at a time.
class BlockScene {
 public:
  explicit BlockScene(const BlockStyle& style = {});

  /// One pinhole camera; images with ids from 1, named 00.png and so on; the corners that they see.
  const SfmModel& model() const { return model_; }
  /// All 1,176 edges of the boxes, seen or not.
  static std::vector<Line3d::Piece> edges();

  /// 8-bit grey: the mean of 4 x 4 rays a pixel, plus noise.
  Array render(int view) const;
  /// Whether the point is in the frame, and hidden by no box shrunk by 1 mm.
  bool sees(int view, const Vector3& point) const;
  /// The stretches of the edges that the view sees, as f64, in no order and of either direction.
  /// Stretches and gaps under 5 cm may be missed, and segments under a pixel are left out.
  Segments true_segments(int view) const;

 private:
  Vector2 pixel_of(int view, const Vector3& point) const;

  BlockStyle style_;
  SfmModel model_;
};

double length_of(const Line3d::Piece& piece);
/// `from` at 0, `to` at 1.
Vector3 point_along(const Line3d::Piece& piece, double part);

}  // namespace calotype::scenes
