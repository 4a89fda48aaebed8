// The columns of displacement and strain files.
#pragma once

#include <optional>

#include "calotype/strain.hpp"

#include "host/io/dic/point_table.hpp"

namespace calotype::io {

/// Both point into their fields, which are on the host.
PointTable table_of(const DicField& field, std::optional<double> mm_per_pixel);
PointTable table_of(const StrainField& strain, const DicField& field, const StrainOptions& options,
                    std::optional<double> mm_per_pixel);

/// "green" and so on.
std::string measure_name(StrainOptions options);

}  // namespace calotype::io
