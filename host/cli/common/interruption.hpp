#pragma once

#include <array>
#include <csignal>

namespace calotype::cli {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP only ask to stop, so that temporary files get
/// removed. Its end then delivers the signal. Sending the signal again acts at once.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static bool requested();

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> previous_{};
};

}  // namespace calotype::cli
