// How the host and the generators of DIC lay out what they pass each other.
#pragma once

namespace calotype::dic {

/// No profile has more floats in a vector.
inline constexpr int widest_vector = 16;
/// The mirrored border of an image: a vector that touches the image finds all its taps there.
inline constexpr int margin = widest_vector + 4;

/// The planes of a reference. All are 0 off the mask, and `grey` is less a constant.
enum ReferencePlane { weight_plane, grey_plane, slope_x_plane, slope_y_plane, reference_planes };
/// The planes of a warped frame h: h less a constant, its square, and grad f . d.
enum WarpedPlane { warped_plane, square_plane, drift_plane, warped_planes };

/// The side of a search's templates, and of the tiles that it reports the best place of.
inline constexpr int template_side = 16;
/// A search takes templates in multiples of this.
inline constexpr int template_batch = 16;
/// A search's result is round(score * score_unit) * template_side^2 + the place within the tile.
inline constexpr int score_unit = 1 << 14;

}  // namespace calotype::dic
