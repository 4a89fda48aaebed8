#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/spin_wait.hpp"

namespace calotype {

/// Lets the tasks of a ThreadPool loop through one section singly, in the order of their indices.
class Turnstile {
 public:
  /// Every task must hold one. Its end lets the next task in, after an exception too.
  class Ticket {
   public:
    Ticket(Turnstile& turnstile, std::int64_t index) : next_(turnstile.next_), index_(index) {}
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket() {
      wait_for_turn();
      ++next_;
      next_.notify_all();
    }

    void wait_for_turn() const {
      spin_wait(next_, [this](std::uint32_t next) { return next == index_; });
    }

   private:
    std::atomic<std::uint32_t>& next_;
    std::uint32_t index_;
  };

 private:
  std::atomic<std::uint32_t> next_ = 0;
};

}  // namespace calotype
