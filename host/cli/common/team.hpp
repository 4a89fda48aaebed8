#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "host/cli/common/command.hpp"

namespace calotype::cli {

/// How a process's part of a call ended.
struct Ending {
  Status status = Status::success;
  std::string complaint = {};
};

/// The processes that share one call. As it stands it is this process alone; calotype-mpi supplies
/// more. A member may go to `finish` from any point, so a failure never leaves the others waiting.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  int size() const { return place.size; }
  /// The leader prints the report, and does what cannot be divided.
  bool leads() const { return place.rank == 0; }
  /// Whether a launcher started it, which may also end it at a time limit.
  bool is_launched() const { return place.threads > 0; }
  /// The call with this member's threads and GPU, where the user has not chosen them.
  Call share_of(Call call) const;

  /// 0, 1, 2 and so on, each to the one member that asks first. One thread at a time.
  virtual std::int64_t take_number() { return next_number_++; }
  /// Waits for all members, and gives their messages by rank. Throws if one has gone to `finish`.
  std::vector<std::string> exchange(const std::string& message);
  /// Each member's last call. It gives the ending of the whole team.
  Ending finish(const Ending& own);

 protected:
  struct Place {
    int rank = 0;
    int size = 1;
    int rank_on_node = 0;
    int threads = 0;  ///< Its share of the node's. 0 is all.
    std::string node = {};
  };

  virtual std::vector<std::string> gather_all(const std::string& message) { return {message}; }

  Place place;

 private:
  std::vector<std::string> meet(const std::string& message, bool leaving);

  std::atomic<std::int64_t> next_number_ = 0;
  /// Set at the first meeting that a member has left. There is none after it.
  std::optional<Ending> ending_;
};

/// Hands a list's entries to the members' threads as they fall free. A team deals one list.
class Dealer {
 public:
  struct Deal {
    std::int64_t entry;
    std::int64_t turn;  ///< Counts the entries that this member has taken.
  };

  /// All members make one together, and the leader's `entries` hold.
  Dealer(Team& team, const std::vector<std::int64_t>& entries);

  std::int64_t size() const { return std::ssize(entries_); }
  /// How many of its threads a member should set to work, so that the others get some too.
  int hands(int threads) const;
  /// Nothing, once all are taken. Entries come in the order of the list.
  std::optional<Deal> next();

 private:
  Team& team_;
  std::vector<std::int64_t> entries_;
  std::mutex mutex_;
  std::int64_t turns_ = 0;
  bool exhausted_ = false;
};

}  // namespace calotype::cli
