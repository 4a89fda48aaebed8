#include <fmt/format.h>

#include "host/cli/commands.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

std::string as_text(const Capabilities& machine) {
  std::string text =
      fmt::format("cpu     {}, {} threads, {} kernels (can run {})\n", machine.cpu_name,
                  machine.threads, machine.cpu_profile, fmt::join(machine.cpu_profiles, ", "));
  for (int index = 0; const GpuInfo& gpu : machine.gpus) {
    text += fmt::format("cuda:{:<3}{}, sm_{}, {:.1f} GiB\n", index++, gpu.name,
                        gpu.compute_capability, gpu.memory_bytes / 0x1p30);
  }
  if (machine.gpus.empty()) text += fmt::format("cuda    none: {}\n", machine.why_no_gpu);
  return text;
}

Json as_json(const Capabilities& machine) {
  Json gpus = Json::array();
  for (int index = 0; const GpuInfo& gpu : machine.gpus) {
    gpus.push(Json::object()
                  .add("device", Device::cuda(index++).name())
                  .add("name", gpu.name)
                  .add("compute_capability", gpu.compute_capability)
                  .add("memory_bytes", gpu.memory_bytes));
  }
  return Json::object()
      .add("command", "devices")
      .add("version", machine.version)
      .add("cpu", Json::object()
                      .add("name", machine.cpu_name)
                      .add("threads", machine.threads)
                      .add("profile", machine.cpu_profile)
                      .add("profiles", Json::array(machine.cpu_profiles)))
      .add("built_with_cuda", machine.built_with_cuda)
      .add("gpus", gpus)
      .add("why_no_gpu", machine.gpus.empty() ? Json(machine.why_no_gpu) : Json())
      .add("seconds", Seconds{}.json());
}

class DevicesCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "devices",
            .summary = "List what this build and this machine can do",
            .example = "calotype devices",
            .synopsis = "calotype devices [--json]",
            .details = "The first column is what --device takes."};
  }

  Status run(const Call& call) override {
    if (!call.arguments.empty()) {
      fail(Error::Kind::invalid_option, "unexpected argument '{}'", call.arguments.front());
    }
    const Capabilities machine = capabilities();
    print(call.json ? as_json(machine).text() + '\n' : as_text(machine));
    return Status::success;
  }
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace calotype::cli
