#include "host/cli/common/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "calotype/error.hpp"

#include "host/cli/common/interruption.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/progress_bar.hpp"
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
  Batch(const Read& read, std::int64_t count, bool show_progress)
      : read_(read), bar_(count, show_progress), warn_(show_progress) {}

  ItemResult process(const Item& item, std::int64_t turn, const std::string& recipe,
                     ThreadPool& helpers) {
    ItemResult result;
    try {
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

}  // namespace

std::vector<ItemResult> run_batch(const std::vector<Item>& items, const Read& read,
                                  const BatchSettings& settings) {
  struct Pending {
    std::size_t index;
    std::string recipe;
  };
  std::vector<Pending> pending;
  for (std::size_t index = 0; index < items.size(); ++index) {
    std::string recipe = recipe_of(items[index], settings.options);
    const auto is_done = [&](const auto& output) {
      return io::is_made_by(output, recipe, items[index].inputs);
    };
    if (settings.resume && std::ranges::all_of(items[index].outputs, is_done)) continue;
    pending.push_back({index, std::move(recipe)});
  }

  // With fewer items than threads, the spare threads share in the reading and writing.
  ThreadPool carriers(
      static_cast<int>(std::clamp<std::int64_t>(std::ssize(pending), 1, settings.threads)));
  std::deque<ThreadPool> helpers;
  for (int carrier = 0; carrier < carriers.size(); ++carrier) {
    helpers.emplace_back(settings.threads / carriers.size());
  }

  std::vector<ItemResult> results(items.size());
  const Interruption interruption;
  Batch batch(read, std::ssize(pending), settings.show_progress);
  carriers.parallel_for(std::ssize(pending), [&](std::int64_t turn, int carrier) {
    const auto& [index, recipe] = pending[turn];
    results[index] = batch.process(items[index], turn, recipe, helpers[carrier]);
    if (Interruption::requested()) throw Error(Error::Kind::cancelled, "interrupted");
  });
  return results;
}

}  // namespace calotype::cli
