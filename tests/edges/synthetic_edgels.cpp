#include "tests/edges/synthetic_edgels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "host/scenes/random.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {

using std::numbers::pi;

Edgels edgels_on_arc(const BasicEdgel<double>& start, double curvature, double spacing, int count) {
  const double turn = curvature * spacing;
  const double chord = curvature == 0 ? spacing : 2 * std::sin(turn / 2) / curvature;
  Edgels edgels;
  for (BasicEdgel<double> edgel = start; std::ssize(edgels) < count;) {
    edgels.push_back(edgel);
    edgel.x += chord * std::cos(edgel.theta + turn / 2);
    edgel.y += chord * std::sin(edgel.theta + turn / 2);
    edgel.theta = std::remainder(edgel.theta + turn, 2 * pi);
  }
  return edgels;
}

Edgels edgels_on_circle(double x, double y, double radius, double spacing) {
  const auto count = static_cast<int>(std::ceil(2 * pi * radius / spacing));
  return edgels_on_arc({x, y - radius, 0, 10}, 1 / radius, 2 * pi * radius / count, count);
}

Edgels tangled_edgels(std::uint64_t seed, int arcs, double side) {
  scenes::Random random(seed);
  Edgels edgels;
  for (int arc = 0; arc < arcs; ++arc) {
    const auto anywhere = [&]() -> BasicEdgel<double> {
      return {random.uniform(0, side), random.uniform(0, side), random.uniform(-pi, pi),
              random.uniform(2, 20)};
    };
    const BasicEdgel<double> start = anywhere();
    const double curvature = random.uniform(-0.3, 0.3);
    const auto count = static_cast<int>(random.uniform(2, 50));
    edgels = joined(std::move(edgels), edgels_on_arc(start, curvature, 0.5, count));
    edgels.push_back(anywhere());
  }
  const auto disturb = [&](double& value, double noise) {
    value = std::round((value + noise * random.normal()) * 0x1p14) / 0x1p14;
  };
  for (BasicEdgel<double>& edgel : edgels) {
    disturb(edgel.x, 0.1);
    disturb(edgel.y, 0.1);
    disturb(edgel.theta, 0.1);
    disturb(edgel.strength, 1);
  }
  std::ranges::shuffle(edgels, std::mt19937_64(seed));
  return edgels;
}

Edgels read_test_edgels(const std::string& relative_path) {
  Edgels edgels;
  for (const auto& row : read_test_table(relative_path)) {
    edgels.push_back({row.at(0), row.at(1), row.at(2), row.at(3)});
  }
  return edgels;
}

Edgels joined(Edgels first, const Edgels& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Edgel> in_float(const Edgels& edgels) {
  std::vector<Edgel> rounded;
  rounded.reserve(edgels.size());
  for (const auto& [x, y, theta, strength] : edgels) {
    rounded.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(theta),
                       static_cast<float>(strength)});
  }
  return rounded;
}

}  // namespace calotype::test
