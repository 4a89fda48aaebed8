#include "host/cli/common/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "calotype/error.hpp"

#include "host/cli/common/interruption.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/parcel.hpp"
#include "host/cli/common/progress_bar.hpp"
#include "host/cli/common/team.hpp"
#include "runtime/stopwatch.hpp"
#include "runtime/turnstile.hpp"

namespace calotype::cli {
namespace {

/// A file's own errors start with its name; the library's know of no file.
std::string naming_the_item(const Item& item, const std::string& message) {
  return message.starts_with(item.name() + ": ") ? message : item.name() + ": " + message;
}

class Batch {
 public:
  Batch(const Read& read, std::int64_t count, bool show_bar, bool warn)
      : read_(read), bar_(count, show_bar), warn_(warn) {}

  ItemResult process(const Item& item, std::int64_t turn, const std::string& options,
                     ThreadPool& helpers) {
    ItemResult result;
    try {
      // Taken before the reading, so that an input that changes meanwhile is not done.
      const std::string recipe = recipe_of(item, options);
      Outcome outcome = read_and_compute(item, turn, helpers, result.seconds);
      Stopwatch watch;
      if (outcome.wait) outcome = outcome.wait();
      result.seconds.compute += watch.lap();
      io::OutputSet files(recipe);
      outcome.write(files, helpers);
      files.commit();
      result.seconds.write = watch.seconds();
      result.report = outcome.report;
      if (warn_) {
        for (const std::string& warning : result.report.warnings) {
          bar_.interject(fmt::format("{}: warning: {}", item.name(), warning));
        }
      }
      result.state = ItemResult::State::done;
    } catch (const std::exception&) {
      result.state = ItemResult::State::failed;
      result.error = naming_the_item(item, describe_failure());
      if (!Interruption::requested()) bar_.interject(result.error);
    }
    bar_.finish_one();
    return result;
  }

 private:
  Outcome read_and_compute(const Item& item, std::int64_t turn, ThreadPool& helpers,
                           Seconds& seconds) {
    const Turnstile::Ticket ticket(context_turns_, turn);
    Stopwatch watch;
    const Compute compute = read_(item, helpers);
    seconds.read = watch.lap();
    ticket.wait_for_turn();
    watch.lap();
    Outcome outcome = compute([this](double fraction) {
      bar_.show_part(fraction);
      return !Interruption::requested();
    });
    seconds.compute = watch.lap();
    return outcome;
  }

  const Read& read_;
  ProgressBar bar_;
  bool warn_;
  Turnstile context_turns_;
};

std::vector<std::int64_t> pending_of(const std::vector<Item>& items,
                                     const BatchSettings& settings) {
  std::vector<std::int64_t> pending;
  for (std::int64_t index = 0; index < std::ssize(items); ++index) {
    const Item& item = items[index];
    if (settings.resume && is_done(item, recipe_of(item, settings.options))) continue;
    pending.push_back(index);
  }
  return pending;
}

/// Adds the other members' results to the leader's.
void gather(Team& team, std::vector<ItemResult>& results) {
  Parcel own;
  for (std::size_t index = 0; index < results.size() && !team.leads(); ++index) {
    const ItemResult& result = results[index];
    if (result.state == ItemResult::State::skipped) continue;
    own.put(index, result.state, result.report, result.seconds, result.error);
  }
  for (const std::string& parcel : team.exchange(own.bytes())) {
    for (ParcelReader reader(parcel); team.leads() && !reader.done();) {
      std::size_t index = 0;
      reader.get(index);
      ItemResult& result = results.at(index);
      reader.get(result.state, result.report, result.seconds, result.error);
    }
  }
}

std::vector<ItemResult> do_own_share(const std::vector<Item>& items, const Read& read,
                                     const BatchSettings& settings, Team& team) {
  Dealer dealer(team, team.leads() ? pending_of(items, settings) : std::vector<std::int64_t>());
  // With fewer items than threads, the spare threads share in the reading and writing.
  ThreadPool carriers(dealer.hands(settings.threads));
  std::deque<ThreadPool> helpers;
  for (int carrier = 0; carrier < carriers.size(); ++carrier) {
    helpers.emplace_back(settings.threads / carriers.size());
  }

  std::vector<ItemResult> results(items.size());
  const Interruption interruption;
  Batch batch(read, dealer.size(), settings.show_progress && team.size() == 1,
              settings.show_progress);
  carriers.parallel_for(dealer.size(), [&](std::int64_t, int carrier) {
    const std::optional<Dealer::Deal> deal = dealer.next();
    if (!deal) return;
    results[deal->entry] =
        batch.process(items[deal->entry], deal->turn, settings.options, helpers[carrier]);
    if (Interruption::requested()) throw Error(Error::Kind::cancelled, "interrupted");
  });
  return results;
}

}  // namespace

std::vector<ItemResult> run_batch(const std::vector<Item>& items, const Read& read,
                                  const BatchSettings& settings) {
  Team alone;
  Team& team = settings.team != nullptr ? *settings.team : alone;
  std::vector<ItemResult> results = do_own_share(items, read, settings, team);
  gather(team, results);
  return results;
}

}  // namespace calotype::cli
