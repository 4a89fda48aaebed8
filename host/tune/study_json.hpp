// The records as JSON: in the study's file, and from a trial's process to the tuner.
#pragma once

#include "generators/schedule/setting_json.hpp"
#include "host/tune/study.hpp"

namespace calotype::tune {

// NOLINTBEGIN(modernize-*): the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::failed, "failed"},
                                      {Status::built, "built"},
                                      {Status::measured, "measured"},
                                      {Status::invalid, "invalid"},
                                      {Status::unbuildable, "unbuildable"},
                                      {Status::wrong, "wrong"},
                                      {Status::crashed, "crashed"},
                                      {Status::hung, "hung"}})
// NOLINTEND(modernize-*)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, kernel, settings, autoscheduler)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, workload, shipped_seconds, ratio, noise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, candidate, status, detail, comparison, cost_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Confirmation, candidate, accepted, reason, comparisons)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey::Use, share, variants, workloads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, machine, seconds, kernels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Summary, winners, comparisons)

/// On one line. A file's name, or a crashed program's last words, need not be UTF-8.
inline std::string line_of(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace calotype::tune
