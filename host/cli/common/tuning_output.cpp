#include "host/cli/common/tuning_output.hpp"

#include <fmt/core.h>

#include "host/tune/candidates.hpp"

namespace calotype::cli {
namespace {

Json json_of(const Setting& setting) {
  return std::visit([](const auto& value) { return Json(value); }, setting);
}

}  // namespace

std::string knobs_text(const std::vector<const Kernel*>& kernels, Profile profile) {
  std::string text =
      fmt::format("Knobs for {}, with this build's values in brackets\n", name_of(profile));
  for (const Kernel* kernel : kernels) {
    const Schedule schedule = tune::shipped_schedule(*kernel, profile);
    text += fmt::format("\n{} ({})\n", kernel->name,
                        tune::is_generated(*kernel, profile) ? "generated" : "hand-written");
    for (const Knob& knob : schedule.knobs()) {
      text += fmt::format("  {:<34}", knob.name);
      for (const Setting& setting : knob.allowed) {
        const bool chosen = setting == schedule.settings().at(knob.name);
        text += chosen ? fmt::format(" [{}]", text_of(setting)) : ' ' + text_of(setting);
      }
      text += '\n';
    }
  }
  return text;
}

Json knobs_json(const std::vector<const Kernel*>& kernels, Profile profile) {
  Json list = Json::array();
  for (const Kernel* kernel : kernels) {
    const Schedule schedule = tune::shipped_schedule(*kernel, profile);
    Json knobs = Json::object();
    for (const Knob& knob : schedule.knobs()) {
      Json allowed = Json::array();
      for (const Setting& setting : knob.allowed) allowed.push(json_of(setting));
      const Json value = json_of(schedule.settings().at(knob.name));
      knobs.add(knob.name, Json::object().add("value", value).add("allowed", allowed));
    }
    list.push(Json::object()
                  .add("kernel", kernel->name)
                  .add("generated", tune::is_generated(*kernel, profile))
                  .add("knobs", knobs));
  }
  return list;
}

Json json_of(const tune::KernelResult& result) {
  Json knobs = Json::object();
  for (const auto& [name, setting] : result.tuned) knobs.add(name, json_of(setting));
  Json baselines = Json::object();
  for (const auto& [name, seconds] : result.baseline_seconds)
    baselines.add(name, seconds ? Json(*seconds) : Json());
  return Json::object()
      .add("kernel", result.kernel)
      .add("workload", result.workload)
      .add("share", result.share)
      .add("trials", result.trials.size())
      .add("replaced", result.replaced)
      .add("before_seconds", result.shipped_seconds)
      .add("after_seconds", result.tuned_seconds)
      .add("autoscheduler_seconds", baselines)
      .add("knobs", knobs);
}

}  // namespace calotype::cli
