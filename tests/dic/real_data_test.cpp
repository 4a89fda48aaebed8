// The DIC Challenge's samples, against their truth and against OpenCorr's and DICe's results.
#include <Eigen/QR>
#include <fmt/format.h>

#include <map>
#include <numbers>

#include "calotype/strain.hpp"
#include "calotype/track.hpp"

#include "host/io/image.hpp"
#include "runtime/median.hpp"
#include "tests/dic/checks.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

Array sample(const std::string& name) { return io::read_image(test_data("dic/" + name + ".png")); }

std::vector<std::vector<double>> table(const std::string& name) {
  auto rows = read_test_table("dic/" + name + ".csv.gz");
  std::erase_if(rows, [](const auto& row) { return row.empty(); });
  return rows;
}

class CorrelatingRealData : public OnEachBackend {
 protected:
  void SetUp() override { CALOTYPE_REQUIRE_TEST_DATA(); }

  DicField pair(const std::string& reference, const std::string& frame, const DicOptions& options,
                const DicRegion& region = {}) {
    return correlate(context, options, sample(reference), sample(frame), region);
  }

  /// The median distance from a peer's (x, y, u, v) to ours at its points.
  double median_gap(const std::string& frame, const std::string& peer, int subset = 33) {
    const auto rows = table(peer);
    std::vector<double> places;
    for (const auto& row : rows) places.insert(places.end(), {row[0], row[1]});
    const DicField field = pair("oht_00", frame, {.subset = subset},
                                {.points = View(places.data(), {std::ssize(rows), 2})});
    std::vector<double> gaps;
    for (std::size_t index = 0; const DicPoint& point : points_of(field)) {
      const auto& row = rows[index++];
      gaps.push_back(std::isnan(point.u) ? 1 : std::hypot(point.u - row[2], point.v - row[3]));
    }
    return median(gaps);
  }
};

TEST_P(CorrelatingRealData, Sample5HasLittleBias) {
  for (const double shift : {0.0, 0.1}) {
    const FieldErrors errors(pair("s5_ref", shift > 0 ? "s5_shift010" : "s5_shift000",
                                  {.step = 16, .roi = "32,32,480,480"}),
                             shift_by(shift, shift));
    EXPECT_EQ(errors.valid, 841);
    EXPECT_LT(std::max(std::abs(errors.bias.x), std::abs(errors.bias.y)),
              shift > 0 ? 0.001 : 0.0002);
    EXPECT_LT(errors.rms, 0.0029 * 1.03);
  }
}

TEST_P(CorrelatingRealData, Sample14IsAllValidAndAsExactAsOpenCorr) {
  const auto truth = table("s14_L5_truth");
  const scenes::Motion motion = [&](Point2 p) { return Point2{truth[std::lround(p.x)][1], 0}; };
  for (const int order : {2, 1}) {
    const DicField field =
        pair("s14_ref", "s14_L5", {.step = 16, .order = order, .roi = "24,24,2008,552"});
    EXPECT_EQ(field.report.count("ok"), 4250);
    // On the points that OpenCorr keeps.
    double ours = 0;
    double theirs = 0;
    for (const auto& row : table(fmt::format("opencorr_s14_order{}", order))) {
      if (row[4] < 0) continue;
      const Point2 found = as_motion(field)({row[0], row[1]});
      ours += std::pow(std::hypot(found.x - motion({row[0], 0}).x, found.y), 2);
      theirs += std::pow(std::hypot(row[2] - motion({row[0], 0}).x, row[3]), 2);
    }
    EXPECT_LT(std::sqrt(ours / theirs), 1.03);
    if (order == 2) continue;
    const StrainField strains =
        StrainCalculator(context, {3, StrainOptions::Measure::small}).run(field);
    double squares = 0;
    for (const StrainPoint& point : strains.points.span<StrainPoint>()) {
      squares += std::pow(1e6 * point.exx - truth[std::lround(point.x)][2], 2);
    }
    EXPECT_LT(std::sqrt(squares / 4250), 1.03 * 641);
    const DicField exact =
        pair("s14_ref", "s14_L5",
             {.step = 16, .roi = "24,24,2008,552", .engine = DicOptions::Engine::exact});
    const DicField dense = pair("s14_ref", "s14_L5", {.step = 4, .roi = "24,24,2008,552"});
    for (const DicField& shared : {field, dense})
      EXPECT_LT(FieldErrors(exact, as_motion(shared)).rms, 0.001);
  }
}

TEST_P(CorrelatingRealData, ALargeTurnAndALargeStretchAreFoundUnaided) {
  const FieldErrors turned(pair("rot_000", "rot_170", {.step = 10, .roi = "96,96,416,416"}),
                           scenes::rigid_motion({256, 256}, -170));
  EXPECT_EQ(turned.valid, 1089);
  EXPECT_LT(turned.rms, 0.00205 * 1.03);
  const DicField field = pair("stretch_00", "stretch_30", {.step = 10, .roi = "30,30,580,270"});
  const FieldErrors stretched(field,
                              [](Point2 p) { return Point2{0.3 * p.x, -0.09 * (p.y - 150)}; });
  EXPECT_EQ(stretched.valid, 1400);
  EXPECT_LT(std::sqrt(2 * stretched.rms * stretched.rms -
                      std::pow(std::hypot(stretched.bias.x, stretched.bias.y), 2)),
            1.03 * std::hypot(0.0067, 0.0034));
  EXPECT_NEAR(mean_strain(StrainCalculator(context).run(field), {0, 0, 800, 300}).exx, 0.345, 2e-4);
}

TEST_P(CorrelatingRealData, TheWheelIsFollowedRoundAWholeTurn) {
  const Array first = sample("wheel_000");
  Correlator correlator(context, {.subset = 21, .step = 6});
  correlator.start(first, {.mask = first});
  Tracker tracker(context, {.model = TrackOptions::Model::uvq});
  tracker.start(first,
                std::vector<Domain>{Polygon{{{70, 28}, {107, 15}, {129, 76}, {93, 90}}},
                                    Polygon{{{177, 115}, {238, 124}, {232, 160}, {171, 151}}},
                                    Polygon{{{81, 147}, {113, 170}, {75, 222}, {41, 202}}}});
  for (int angle = 20; angle <= 360; angle += 20) {
    SCOPED_TRACE(angle);
    const Array frame = sample(fmt::format("wheel_{:03}", angle));
    const DicField field = correlator.run(frame);
    const FieldErrors errors(field, scenes::rigid_motion({126, 126}, -angle));
    EXPECT_GT(errors.valid, 0.95 * (field.points.rows() - field.report.count("masked")));
    EXPECT_LT(errors.worst, 0.6);
    EXPECT_LT(errors.rms, 0.03);
    EXPECT_EQ(field.report.count("reference_frame"), 0);
    EXPECT_NEAR(mean_strain(StrainCalculator(context).run(field), {0, 0, 253, 253}).e1, 0, 1e-3);
    const TrackedFrame tracked = tracker.run(frame);
    EXPECT_EQ(tracked.report.count("ok"), 3);
    EXPECT_NEAR(tracked.deformed.angle * 180 / std::numbers::pi, -angle, 0.03);
  }
  for (const int angle : {100, 180, 240}) {
    const FieldErrors errors(pair("wheel_000", fmt::format("wheel_{:03}", angle), {}),
                             scenes::rigid_motion({126, 126}, -angle));
    EXPECT_GT(errors.valid, 200) << angle;
    EXPECT_LT(errors.worst, 1) << angle;
  }
}

TEST_P(CorrelatingRealData, TheOpenHoleAgreesWithOpenCorrAndDice) {
  EXPECT_LT(median_gap("oht_04", "opencorr_oht_04"), 0.008);
  EXPECT_LT(median_gap("oht_11", "opencorr_oht_11"), 0.008);
  // Both peers' interpolants have a bias of about 0.01 on this pattern.
  EXPECT_LT(median_gap("oht_11", "dice_oht_11", 27), 0.015);
}

TEST_P(CorrelatingRealData, TheOpenHoleComposesAndItsMaskHolds) {
  const std::vector<Domain> holes{Annulus{143.6, 472.4, 0, 53}};
  const Array mask = mask_of({}, holes, 280, 900);
  DicOptions options{.step = 8, .roi = "30,30,222,822"};
  const DicField direct = pair("oht_00", "oht_11", options, {.mask = mask});
  EXPECT_EQ(direct.report.count("ok") + direct.report.count("masked"), 2500);
  options.reference = DicOptions::Reference::previous;
  Correlator correlator(context, options);
  correlator.start(sample("oht_00"), {.mask = mask});
  for (const char* name : {"oht_04", "oht_08"}) correlator.skip(sample(name));
  const FieldErrors gap(correlator.run(sample("oht_11")), as_motion(direct));
  EXPECT_EQ(gap.valid, direct.report.count("ok"));
  EXPECT_LT(gap.rms, 0.012);
}

/// The DIC Challenge's l10, times the noise of u.
double star_product(std::span<const DicPoint> points) {
  Eigen::MatrixXd powers(points.size(), 13);
  Eigen::VectorXd amplitudes(points.size());
  std::vector<double> noise;
  for (Eigen::Index row = 0; const DicPoint& point : points) {
    for (int k = 0; k < 13; ++k) powers(row, k) = std::pow(point.x / 1000.0 - 1, k);
    amplitudes[row++] = point.v;
    if (point.x >= 1000) noise.push_back(point.u);
  }
  const Eigen::VectorXd fitted = powers * powers.householderQr().solve(amplitudes);
  const auto first = std::ranges::find_if(fitted, [](double value) { return value >= 0.45; });
  const Eigen::Map<Eigen::ArrayXd> u(noise.data(), std::ssize(noise));
  return (10 + 0.07 * points[first - fitted.begin()].x) * std::sqrt((u - u.mean()).square().mean());
}

TEST_P(CorrelatingRealData, TheStarIsResolvedAsWellAsByOpenCorr) {
  for (const auto& [order, subset, peer] :
       {std::tuple{1, 17, 0.75}, {1, 33, 0.75}, {2, 17, 0.40}, {2, 33, 0.38}}) {
    const DicField field =
        pair("star_ref", "star_def",
             {.subset = subset, .step = 1, .order = order, .roi = "20,100,1979,100"});
    std::vector<DicPoint> valid;
    std::ranges::copy_if(points_of(field), std::back_inserter(valid),
                         [](const DicPoint& point) { return !std::isnan(point.u); });
    EXPECT_GE(valid.size(), 1950) << order << " " << subset;
    EXPECT_LT(star_product(valid), 1.03 * peer) << order << " " << subset;
  }
}

TEST_P(CorrelatingRealData, TrackingIsBlindToLightingAndNoise) {
  const auto rms_v = [&](const char* reference, const char* frame, const Domain& domain,
                         double truth) {
    Tracker tracker(context);
    tracker.start(sample(reference), {&domain, 1});
    const TrackedFrame result = tracker.run(sample(frame));
    double squares = 0;
    for (const SectorMotion& sector : result.sectors)
      squares += std::pow(sector.parameters[1] - truth, 2);
    return std::sqrt(squares / result.sectors.size());
  };
  EXPECT_LT(rms_v("s5_ref", "s5_shift010", Rectangle{16, 16, 477, 477, 14, 14}, 0.1), 0.02);
  EXPECT_LT(rms_v("s14_ref", "s14_L5", Rectangle{8, 8, 1987, 535, 60, 16}, 0), 0.0137);
}

CALOTYPE_ON_EACH_BACKEND(CorrelatingRealData);

}  // namespace
}  // namespace calotype::test
