#include "host/cli/common/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <new>

#include "host/common/text_lists.hpp"
#include "host/io/input_file.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::cli {
namespace {

Parser parser_for(Command& command, Call& call) {
  Parser parser;
  parser.section("Options");
  command.declare(parser);
  parser.section("Common options");
  parser.add_text("device", "NAME", call.device_name,
                  fmt::format("cpu (the default), cuda or cuda:N{}",
                              command.takes_several_devices() ? "; or a comma list" : ""));
  parser.add({"threads",
              call.threads,
              {0, Device::max_threads},
              "host threads; 0 is all that it may use"});
  parser.add_text("config", "FILE", call.config, "read options from lines of 'name = value'");
  parser.add({"plot", call.plot, "also write PNG pictures of the result"});
  parser.add({"quiet", call.quiet, "no progress or summary on standard error"});
  parser.add({"json", call.json, "print the report as one object on standard output"});
  parser.add({"help", call.help, "print this help"});
  return parser;
}

}  // namespace

Device Call::device() const { return devices().front(); }

std::vector<Device> Call::devices() const {
  std::vector<std::string_view> names = split_list(device_name);
  if (names.empty()) names.emplace_back(device_name);
  std::vector<Device> list(names.size());
  std::ranges::transform(names, list.begin(), Device::parse);
  for (Device& each : list) each.threads = threads;
  return list;
}

Call parse_call(Command& command, const std::vector<std::string>& words, Call call) {
  std::vector<std::string> own = words;
  const auto dashes = std::ranges::find(own, "--");
  std::replace(own.begin(), dashes, std::string("-h"), std::string("--help"));
  if (dashes != own.end() && command.take_inner_command({dashes + 1, own.end()})) {
    own.erase(dashes, own.end());
  }
  call.config.clear();
  Parser parser = parser_for(command, call);
  call.arguments = parser.read_words(own);
  if (!call.config.empty()) parser.read_config(call.config);
  if (call.devices().size() > 1 && !command.takes_several_devices()) {
    fail(Error::Kind::invalid_option, "--device must name one device for {}, not '{}'",
         command.usage().name, call.device_name);
  }
  return call;
}

std::string help_of(Command& command) {
  Call defaults;
  const Usage usage = command.usage();
  return fmt::format("{}\n\n{}.\n\nUsage: {}\n\n{}\n{}", usage.example, usage.summary,
                     usage.synopsis, usage.details, parser_for(command, defaults).help());
}

Json start_report(const Command& command, const Device& device) {
  return Json::object()
      .add("command", command.usage().name)
      .add("version", capabilities(false).version)
      .add("device", device.name())
      .add("threads", device.threads > 0 ? device.threads : available_threads());
}

std::string describe_machine(const Device& device) {
  const Capabilities machine = capabilities(!device.location.is_host());
  if (!device.location.is_host()) return machine.gpus.at(device.location.gpu).name;
  return fmt::format("{} ({})", machine.cpu_name, machine.cpu_profile);
}

Json Seconds::json() const {
  return Json::object().add("read", read).add("compute", compute).add("write", write);
}

void print(std::string_view text) {
  const std::size_t written = std::fwrite(std::to_address(text.begin()), 1, text.size(), stdout);
  if (written != text.size() || std::fflush(stdout) != 0) io::fail_to("write", "standard output");
}

void tell(std::string_view message) {
  std::fputs(fmt::format("calotype: {}\n", message).c_str(), stderr);
}

std::string describe_failure() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of host memory";
  } catch (const std::exception& failure) {
    return failure.what();
  }
}

}  // namespace calotype::cli
