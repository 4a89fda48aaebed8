#pragma once

#include <optional>

#include "calotype/array.hpp"

#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// The variance of a packed f32 image of photon counts that are often zero, or nothing if it is not
/// one. A pixel's own count then says little, so the mean of the sky round it stands for all that
/// could be the sky's.
std::optional<Array> variance_of_few_counts(const View& image, std::optional<double> gain,
                                            ThreadPool& threads);

}  // namespace calotype::io
