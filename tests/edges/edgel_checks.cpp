#include "tests/edges/edgel_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "tests/support/test_data.hpp"

namespace calotype::test {

Array test_photograph(const std::string& name) {
  const std::string file = read_test_text("edges/" + name + ".pgm");
  std::istringstream header(file);
  std::string magic;
  std::int64_t width = 0;
  std::int64_t height = 0;
  header >> magic >> width >> height;
  const std::size_t first = file.size() - width * height;
  return image_of<std::uint8_t>(width, height,
                                [&](int x, int y) { return file[first + y * width + x]; });
}

std::vector<ExactEdgel> widened(const View& edgels) {
  if (edgels.type() == DType::f64) {
    return {edgels.span<ExactEdgel>().begin(), edgels.span<ExactEdgel>().end()};
  }
  std::vector<ExactEdgel> list;
  for (const Edgel& e : edgels.span<Edgel>()) list.push_back({e.x, e.y, e.theta, e.strength});
  return list;
}

std::string bytes_of(const View& array) {
  return {static_cast<const char*>(array.data()), array.bytes()};
}

double angle_between(double a, double b) {
  return std::abs(std::remainder(a - b, 2 * std::numbers::pi));
}

double percentile(std::vector<double> values, double part) {
  if (values.empty()) return 0;
  const auto rank = values.begin() + std::lround(part * (values.size() - 1));
  std::ranges::nth_element(values, rank);
  return *rank;
}

Comparison::Comparison(const std::vector<ExactEdgel>& found,
                       const std::vector<ExactEdgel>& wanted) {
  constexpr double reach = 0.05;
  std::vector<ExactEdgel> sorted = found;
  std::ranges::sort(sorted, {}, &ExactEdgel::y);
  for (const ExactEdgel& edgel : wanted) {
    const auto distance = [&](const ExactEdgel& e) {
      return std::hypot(e.x - edgel.x, e.y - edgel.y);
    };
    const auto first = std::ranges::lower_bound(sorted, edgel.y - reach, {}, &ExactEdgel::y);
    const auto last = std::ranges::upper_bound(sorted, edgel.y + reach, {}, &ExactEdgel::y);
    const auto nearest = std::ranges::min_element(first, last, {}, distance);
    if (nearest == last || distance(*nearest) > reach) continue;
    distances.push_back(distance(*nearest));
    angles.push_back(angle_between(nearest->theta, edgel.theta));
    relative_strengths.push_back(std::abs(nearest->strength / edgel.strength - 1));
  }
  const std::size_t longer = std::max(found.size(), wanted.size());
  matched = longer == 0 ? 1 : static_cast<double>(distances.size()) / longer;
}

}  // namespace calotype::test
