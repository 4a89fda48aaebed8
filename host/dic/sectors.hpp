// Domains as rows of pixels.
#pragma once

#include <vector>

#include "calotype/domain.hpp"

#include "cuda/dic/sector_solver.hpp"

namespace calotype::dic {

/// Its spans stand in reading order. One of several rows has no other beside it.
using Sector = std::vector<Span>;

/// Throws if the domain is malformed. Pixels beyond the image are left out.
std::vector<Sector> sectors_of(const Domain& domain, int width, int height);
bool lies_within(const Domain& domain, int width, int height);

std::int64_t pixels_in(const Sector& sector);
/// The mean of its pixels.
Point2 centre_of(const Sector& sector);

/// The pixels of the image whose nearest pixel before `motion`, which is about `centre`, was the
/// sector's.
Sector moved(const Sector& sector, Point2 centre, const Motion& motion, int width, int height);

/// Sets its pixels in a packed u8 image.
void paint(const Sector& sector, std::uint8_t value, const View& image);

}  // namespace calotype::dic
