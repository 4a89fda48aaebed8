#include "host/cli/common/interruption.hpp"

#include <atomic>

namespace calotype::cli {
namespace {

std::atomic<int> received = 0;

}  // namespace

Interruption::Interruption() {
  struct sigaction note{};
  note.sa_handler = [](int signal) { received = signal; };
  note.sa_flags = SA_RESETHAND | SA_RESTART;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &previous_[index]);
    if (previous_[index].sa_handler != SIG_IGN) sigaction(signals[index], &note, nullptr);  // nohup
  }
}

Interruption::~Interruption() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &previous_[index], nullptr);
  }
  if (requested()) std::raise(received);
}

bool Interruption::requested() { return received != 0; }

}  // namespace calotype::cli
