// Components and planes as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/io/clean/observation.hpp"

namespace calotype::io {

inline constexpr std::string_view component_columns = "plane,x,y,scale,flux,ra,dec\n";
std::string component_rows(const Observation& observation, std::int64_t plane,
                           const Cleaned& result);

inline constexpr std::string_view plane_columns =
    "plane,channel,stokes,frequency,stop,iterations,components,flux,first_peak,last_peak,noise,"
    "bmaj,bmin,bpa,flux_per_scale\n";
std::string plane_row(const Observation& observation, std::int64_t plane, const Cleaned& result);

/// Throws Error::Kind::invalid_input, with the cause, unless `sky_model` can describe it.
void check_for_sky_model(const Observation& observation);
/// In the format of WSClean's source lists, which DP3 reads.
std::string sky_model(const Observation& observation, const Cleaned& result);

/// The report's figure of that name, or 0.
double figure_of(const Cleaned& result, std::string_view name);

}  // namespace calotype::io
