#pragma once

#include "calotype/dic.hpp"
#include "calotype/strain.hpp"
#include "calotype/track.hpp"

namespace calotype::dic {

/// Each throws unless the options are allowed, and fills in what they imply.
DicOptions resolved(DicOptions options);
StrainOptions resolved(StrainOptions options);
TrackOptions resolved(TrackOptions options);

/// X0, Y0, X1 and Y1, or nothing.
std::vector<int> roi_of(const DicOptions& options);
/// Zeros unless the user gave one.
std::array<double, 6> guess_of(const TrackOptions& options);

}  // namespace calotype::dic
