#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include "runtime/stopwatch.hpp"

namespace calotype::cli {

/// A line on standard error that is redrawn, if that is a terminal. Any thread may call it.
class ProgressBar {
 public:
  ProgressBar(std::int64_t total, bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void finish_one();
  /// How far the item being computed is.
  void show_part(double fraction);
  /// Prints a message on a line of its own.
  void interject(std::string_view message);

 private:
  void draw(double part);
  void erase();

  std::mutex mutex_;
  std::int64_t total_;
  std::int64_t finished_ = 0;
  bool enabled_;
  bool drawn_ = false;
  Stopwatch watch_;
  double last_drawn_ = 0;
};

}  // namespace calotype::cli
