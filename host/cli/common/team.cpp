#include "host/cli/common/team.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/common/parcel.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr char staying_mark = 's';
constexpr char leaving_mark = 'l';

/// The worst status, with the first complaint of that status. It names the rank, unless all agree.
Ending joint_ending(const std::vector<std::string>& messages) {
  Ending joint;
  std::string complainer;
  std::size_t agreeing = 0;
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (messages[rank].front() != leaving_mark) continue;
    ParcelReader reader(std::string_view(messages[rank]).substr(1));
    Ending ending;
    std::string node;
    reader.get(ending.status, ending.complaint, node);
    if (ending.status > joint.status) {
      joint = ending;
      complainer = rank == 0 ? "" : fmt::format("rank {} on {}: ", rank, node);
    }
    agreeing += static_cast<std::size_t>(ending.complaint == joint.complaint);
  }
  if (!joint.complaint.empty() && agreeing < messages.size()) joint.complaint.insert(0, complainer);
  return joint;
}

}  // namespace

Call Team::share_of(Call call) const {
  if (call.threads == 0) call.threads = place.threads;
  if (call.device_name == "cuda" && place.rank_on_node > 0) {
    const std::size_t gpus = capabilities().gpus.size();
    if (gpus > 0) call.device_name = fmt::format("cuda:{}", place.rank_on_node % gpus);
  }
  return call;
}

std::vector<std::string> Team::meet(const std::string& message, bool leaving) {
  std::vector<std::string> all = gather_all((leaving ? leaving_mark : staying_mark) + message);
  if (std::ranges::any_of(all, [](const std::string& one) { return one[0] == leaving_mark; })) {
    ending_ = joint_ending(all);
  }
  for (std::string& one : all) one.erase(0, 1);
  return all;
}

std::vector<std::string> Team::exchange(const std::string& message) {
  std::vector<std::string> all = meet(message, false);
  if (ending_) fail(Error::Kind::cancelled, "another rank has left the job");
  return all;
}

Ending Team::finish(const Ending& own) {
  if (!ending_) meet(Parcel().put(own.status, own.complaint, place.node).bytes(), true);
  return ending_ && ending_->status != Status::success ? *ending_ : own;
}

Dealer::Dealer(Team& team, const std::vector<std::int64_t>& entries) : team_(team) {
  const std::vector<std::string> lists = team.exchange(Parcel().put(entries).bytes());
  ParcelReader(lists.front()).get(entries_);
}

int Dealer::hands(int threads) const {
  const std::int64_t fair = (size() + team_.size() - 1) / team_.size();
  return static_cast<int>(std::clamp<std::int64_t>(fair, 1, threads));
}

std::optional<Dealer::Deal> Dealer::next() {
  const std::scoped_lock lock(mutex_);
  const std::int64_t number = exhausted_ ? size() : team_.take_number();
  exhausted_ = number >= size();
  if (exhausted_) return {};
  return Deal{entries_[number], turns_++};
}

}  // namespace calotype::cli
