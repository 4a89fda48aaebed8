#include "generators/schedule/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

constexpr int cannot_start = 127;

[[noreturn]] void fail_system(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail_system("cannot make a pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_writing_end();
  }

  int reading_end() const { return ends_[0]; }
  int writing_end() const { return ends_[1]; }
  void close_writing_end() {
    if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

/// Reads both pipes to their ends. False if the time ran out first.
bool drain(const Pipe& output, const Pipe& errors, double limit_seconds, ProcessResult& result) {
  const Stopwatch watch;
  std::array<pollfd, 2> sources{{{output.reading_end(), POLLIN, 0},  //
                                 {errors.reading_end(), POLLIN, 0}}};
  const std::array texts{&result.output, &result.errors};
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    const double left = std::min(limit_seconds - watch.seconds(), 60.0);
    if (left <= 0) return false;
    if (poll(sources.data(), sources.size(), static_cast<int>(left * 1e3) + 1) <= 0) continue;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].revents == 0) continue;
      std::array<char, 1 << 16> buffer;
      const ssize_t count = read(sources[i].fd, buffer.data(), buffer.size());
      if (count > 0) texts[i]->append(buffer.data(), count);
      if (count == 0) sources[i].fd = -1;
    }
  }
  return true;
}

void write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, std::to_address(text.begin()), text.size());
    if (count < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

/// `child_main` gives the exit status.
ProcessResult fork_and_wait(FunctionRef<int()> child_main, double limit_seconds) {
  Pipe output;
  Pipe errors;
  const pid_t child = fork();
  if (child < 0) fail_system("cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    dup2(output.writing_end(), STDOUT_FILENO);
    dup2(errors.writing_end(), STDERR_FILENO);
    _exit(child_main());
  }
  output.close_writing_end();
  errors.close_writing_end();

  ProcessResult result;
  const bool in_time = drain(output, errors, limit_seconds, result);
  if (!in_time) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  using End = ProcessResult::End;
  result.end = !in_time ? End::timed_out : WIFEXITED(status) ? End::exited : End::signalled;
  result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  return result;
}

}  // namespace

std::string ProcessResult::explanation() const {
  if (end == End::timed_out) return "it ran out of time";
  if (end == End::signalled) return strsignal(code);
  std::string line = errors.substr(0, errors.find_last_not_of('\n') + 1).substr(0, 400);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

ProcessResult run_process(const std::vector<std::string>& arguments, double limit_seconds) {
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const std::string complaint = "cannot run " + arguments.front();
  return fork_and_wait(
      [&] {
        execvp(argv[0], argv.data());
        write_all(STDERR_FILENO, complaint);
        return cannot_start;
      },
      limit_seconds);
}

ProcessResult run_in_child(FunctionRef<std::string()> function, double limit_seconds) {
  return fork_and_wait(
      [&] {
        try {
          write_all(STDOUT_FILENO, function());
          return 0;
        } catch (const std::exception& error) {
          write_all(STDERR_FILENO, error.what());
          return 1;
        }
      },
      limit_seconds);
}

std::string output_of(const std::vector<std::string>& arguments) {
  ProcessResult result = run_process(arguments);
  if (!result.succeeded()) {
    throw std::runtime_error(
        fmt::format("{} failed: {}", fmt::join(arguments, " "), result.errors));
  }
  return std::move(result.output);
}

}  // namespace calotype
