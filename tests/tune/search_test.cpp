#include "host/tune/search.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "host/scenes/random.hpp"
#include "host/tune/statistics.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::tune {
namespace {

TEST(Search, ComesWithinFivePercentAfterAFiftiethOfTheSpace) {
  const std::vector<Setting> sizes{1, 2, 4, 8, 16, 32};
  const std::vector<Knob> knobs{
      {"a", sizes}, {"b", sizes}, {"c", sizes}, {"d", sizes}, {"way", {"x", "y"}}};
  test::check_seeded(5, [&] {
    scenes::Random random(*rc::gen::inRange(0, 1000));
    std::map<std::string, int> best;
    for (const char* name : {"a", "b", "c", "d"})
      best[name] = static_cast<int>(random.uniform(0, 4));
    // A bowl in which two knobs trade against each other, with a corner that cannot be built.
    const auto time = [&](const Settings& settings) {
      const auto off = [&](const char* name) {
        return std::log2(std::get<int>(settings.at(name))) - best[name];
      };
      return (settings.at("way") == Setting("y") ? 1 : 1.2) +
             0.04 * (std::pow(off("a") + off("b"), 2) + std::pow(off("b"), 2) +
                     std::pow(off("c"), 2) + std::abs(off("d")));
    };
    Search search(knobs, {{"a", 16}, {"b", 1}, {"c", 32}, {"d", 1}, {"way", "x"}});
    std::set<Settings> tried;
    double fastest = 99;
    while (tried.size() < 2592 / 50 && fastest > 1.05) {
      const Settings next = search.propose().value();
      RC_ASSERT(tried.insert(next).second);
      if (std::get<int>(next.at("a")) * std::get<int>(next.at("b")) > 128) {
        search.set_aside(next);
        continue;
      }
      search.learn(next, time(next) * (1 + 0.01 * random.normal()));
      fastest = std::min(fastest, time(next));
    }
    RC_ASSERT(fastest <= 1.05);
  });
}

TEST(Search, EndsWhenASmallSpaceIsUsedUp) {
  Search search({{"a", {1, 2}}}, {{"a", 2}});
  EXPECT_EQ(search.propose(), (Settings{{"a", 2}}));
  search.learn({{"a", 2}}, 1);
  search.set_aside(search.propose().value());
  EXPECT_FALSE(search.propose());
}

TEST(Statistics, TheErrorOfAMedianMatchesItsScatter) {
  scenes::Random random(1);
  std::vector<double> sample(100);
  std::vector<double> errors;
  double squares = 0;
  for (int repeat = 0; repeat < 400; ++repeat) {
    for (double& value : sample) value = random.normal();
    squares += std::pow(median(sample), 2) / 400;
    errors.push_back(error_of_median(sample));
  }
  EXPECT_NEAR(median(errors) / std::sqrt(squares), 1, 0.1);
}

TEST(Statistics, OnlyAGainBeyondTheNoiseInEveryProcessIsAccepted) {
  const auto accepted = [](std::vector<double> ratios, double noise, double other_size = 1) {
    std::vector<std::vector<Comparison>> processes(ratios.size());
    std::ranges::transform(ratios, processes.begin(), [&](double ratio) {
      return std::vector<Comparison>{{"large", 1, ratio, noise}, {"small", 1, other_size, noise}};
    });
    return judge({}, processes).accepted;
  };
  EXPECT_TRUE(accepted({0.95, 0.96, 0.94}, 0.01));
  EXPECT_FALSE(accepted({0.95, 0.96, 0.94}, 0.03));
  EXPECT_FALSE(accepted({0.90, 1.00, 0.90}, 0.01));
  EXPECT_FALSE(accepted({0.995, 0.995, 0.995}, 0));
  EXPECT_TRUE(accepted({0.8, 0.8, 0.8}, 0.01, 1.05));
  EXPECT_FALSE(accepted({0.8, 0.8, 0.8}, 0.01, 1.15));
  EXPECT_FALSE(accepted({0.96, 0.96, 0.96}, 0.01, 1.08));
}

TEST(Judging, AKernelThatGainsAtTheCostOfTheWholeIsRefused) {
  const auto stays = [](double ratio, double noise) {
    Confirmation verdict{.candidate = {}, .accepted = true, .reason = {}, .comparisons = {}};
    judge_whole_runs(verdict, {{"large", 1, 0.99, noise}, {"small", 1, ratio, noise}});
    return verdict.accepted;
  };
  EXPECT_FALSE(stays(1.07, 0.01));
  EXPECT_TRUE(stays(1.07, 0.04));
  EXPECT_TRUE(stays(1.005, 0));
}

}  // namespace
}  // namespace calotype::tune
