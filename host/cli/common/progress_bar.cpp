#include "host/cli/common/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "host/cli/common/command.hpp"

namespace calotype::cli {

ProgressBar::ProgressBar(std::int64_t total, bool wanted)
    : total_(total), enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::finish_one() {
  const std::scoped_lock lock(mutex_);
  ++finished_;
  draw(0);
}

void ProgressBar::show_part(double fraction) {
  const std::scoped_lock lock(mutex_);
  draw(fraction);
}

void ProgressBar::interject(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase();
  tell(message);
}

void ProgressBar::draw(double part) {
  constexpr double least_interval = 0.1;
  constexpr int width = 30;
  const double now = watch_.seconds();
  const double done = std::min((finished_ + part) / total_, 1.0);
  if (!enabled_ || done <= 0 || now < last_drawn_ + least_interval) return;
  last_drawn_ = now;
  drawn_ = true;
  const auto left = static_cast<std::int64_t>(now * (1 - done) / done);
  const std::string line = fmt::format(
      "\r[{:<{}}] {}{}:{:02} left\x1b[K", std::string(done * width, '='), width,
      total_ > 1 ? fmt::format("{} of {}, ", finished_, total_) : "", left / 60, left % 60);
  std::fputs(line.c_str(), stderr);
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace calotype::cli
