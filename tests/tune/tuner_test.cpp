// The tuner on a made-up kernel, whose knob says how it behaves.
#include "host/tune/tuner.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "generators/schedule/schedule_file.hpp"
#include "host/tune/results.hpp"
#include "runtime/engine.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype::tune {
namespace {

using namespace std::chrono_literals;
using test::fails_with;
using testing::HasSubstr;

enum Behaviour {
  shipped,
  wrong,
  crashes,
  hangs,
  throws,
  writes_nothing,
  wrong_when_small,
  slow_when_small,
  twin,
  faster
};

constexpr std::array knobs{KnobValue{"behaviour", shipped}};

/// Every faulty behaviour takes no time, so each would win if it could.
Run fake_pipeline(const Context& context, const Kernel& kernel, std::int64_t size) {
  const int behaviour = context.engine().knob(kernel, "behaviour");
  return [=, &kernel] {
    const KernelClock::Span span(context.engine().clock(), kernel.name, {});
    const bool small = size < 10;
    const Array result = context.allocate(DType::i32, {size});
    if (behaviour == crashes) std::raise(SIGSEGV);
    if (behaviour == hangs) std::this_thread::sleep_for(1h);
    if (behaviour == throws) throw Error(Error::Kind::internal, "out of order");
    if (behaviour == shipped || behaviour == twin) std::this_thread::sleep_for(20ms);
    if (behaviour == faster) std::this_thread::sleep_for(4ms);
    if (behaviour == slow_when_small && small) std::this_thread::sleep_for(60ms);
    const bool right = behaviour != wrong && (behaviour != wrong_when_small || !small);
    if (behaviour != writes_nothing) std::ranges::fill(result.span<int>(), right ? 7654321 : 0);
    return std::vector{result};
  };
}

class Tuning : public testing::Test {
 protected:
  Task task_with(const std::vector<Setting>& behaviours) {
    Schedule schedule({{"behaviour", behaviours}});
    schedule.apply({{"behaviour", shipped}});
    space_ = knob_space_json(schedule);
    build_ = {knobs, {}, space_, 0};
    Task task;
    task.subject = "fake";
    for (const std::int64_t size : {1000, 5}) {
      task.workloads.push_back(
          {size > 10 ? "large" : "small",
           [this, size](const Context& context) { return fake_pipeline(context, kernel_, size); }});
    }
    task.kernels = {&kernel_};
    task.device = Device::cpu(1);
    task.folder = folder / "study";
    task.patience_seconds = 2;
    return task;
  }

  static Status status_of(const Tuner& tuner, Behaviour behaviour) {
    const Trial* trial = tuner.study().find_trial({"fake", {{"behaviour", behaviour}}});
    return trial != nullptr ? trial->status : Status::built;
  }

  Setting written_behaviour(const Tuner& tuner) const {
    Results(tuner.task(), tuner.study()).write(tuner.task());
    return ScheduleFile::read(folder / "study/generic/fake.json").knobs.at("behaviour");
  }

  test::ScratchFolder folder;

 private:
  std::string space_;
  KernelBuild build_{};
  Kernel kernel_{"fake", {&build_, &build_, &build_}};
};

TEST_F(Tuning, AWrongOrCrashingOrHangingCandidateIsRecordedAndNeverWins) {
  Tuner tuner(task_with({shipped, wrong, crashes, hangs, throws, faster}));
  tuner.search();
  EXPECT_EQ(status_of(tuner, wrong), Status::wrong);
  EXPECT_EQ(status_of(tuner, crashes), Status::crashed);
  EXPECT_EQ(status_of(tuner, hangs), Status::hung);
  EXPECT_EQ(status_of(tuner, throws), Status::failed);
  EXPECT_EQ(written_behaviour(tuner), Setting(faster));
  EXPECT_THAT(folder.read("study/report.md"),
              HasSubstr("1 measured, 1 wrong, 1 failed, 1 crashed, 1 hung"));
  EXPECT_THAT(folder.read("study/report.svg"), HasSubstr("class=\"fault\""));
}

TEST_F(Tuning, ACandidateCannotPassOnStaleMemoryOrOnOneSizeAlone) {
  Tuner tuner(task_with({shipped, writes_nothing, wrong_when_small, slow_when_small}));
  tuner.search();
  EXPECT_EQ(status_of(tuner, writes_nothing), Status::wrong);
  EXPECT_EQ(status_of(tuner, wrong_when_small), Status::wrong);
  const Confirmation* refused =
      tuner.study().find_confirmation({"fake", {{"behaviour", slow_when_small}}});
  ASSERT_NE(refused, nullptr);
  EXPECT_THAT(refused->reason, HasSubstr("times as long on small"));
  EXPECT_EQ(written_behaviour(tuner), Setting(shipped));
}

TEST_F(Tuning, AnInterruptedRunResumesWithoutRepeatingATrial) {
  Task task = task_with({shipped, wrong, crashes, throws});
  int faults = 0;
  task.progress = [&](double, const std::string& news) { return news.empty() || ++faults != 2; };
  EXPECT_THAT([&] { Tuner(task).search(); }, fails_with(Error::Kind::cancelled, "resumes"));
  std::ofstream(folder / "study/study.jsonl", std::ios::app)
      << R"({"trial": {"cand)";  // As a kill leaves it.
  Tuner(task).search();
  EXPECT_EQ(faults, 3);
  EXPECT_EQ(Tuner(task).study().trials_of("fake").size(), 3U);
}

TEST_F(Tuning, AFolderServesOneStudy) {
  Task task = task_with({shipped, wrong});
  Tuner first(task);
  first.build_bundle(1);
  EXPECT_THAT([&] { Results(task, first.study()); },
              fails_with(Error::Kind::invalid_input, "no measurements"));
  task.subject = "other";
  EXPECT_THAT([&] { Tuner{task}; }, fails_with(Error::Kind::invalid_option, "another subject"));
  EXPECT_THAT([&] { Tuner{task_with({shipped, twin})}; },
              fails_with(Error::Kind::invalid_option, "another build"));
}

}  // namespace
}  // namespace calotype::tune
