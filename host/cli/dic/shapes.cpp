#include "host/cli/dic/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "host/common/text_lists.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr auto wrong_call = Error::Kind::invalid_option;

bool is_whole(double number) { return number == std::floor(number) && std::abs(number) <= 1e6; }

/// Four numbers, and two counts of sectors that default to 1. Nothing if the text is not that.
std::vector<double> with_counts(std::string_view text, std::string_view option) {
  std::vector<double> numbers = parse_numbers(text, option);
  if (numbers.size() == 4) numbers.resize(6, 1);
  const auto is_count = [](double number) { return is_whole(number) && number >= 1; };
  if (numbers.size() != 6 || !is_count(numbers[4]) || !is_count(numbers[5])) numbers.clear();
  return numbers;
}

}  // namespace

Rectangle parse_rectangle(std::string_view text, std::string_view option) {
  const std::vector<double> numbers = with_counts(text, option);
  if (numbers.empty() || !std::ranges::all_of(numbers, is_whole) || numbers[2] < numbers[0] ||
      numbers[3] < numbers[1]) {
    fail(
        wrong_call,
        "{} must be X0,Y0,X1,Y1[,COLUMNS,ROWS], whole numbers with X0 <= X1 and Y0 <= Y1, not '{}'",
        option, text);
  }
  const std::vector<int> whole(numbers.begin(), numbers.end());
  return {whole[0], whole[1], whole[2], whole[3], whole[4], whole[5]};
}

Annulus parse_annulus(std::string_view text, std::string_view option) {
  const std::vector<double> numbers = with_counts(text, option);
  if (numbers.empty() || numbers[2] < 0 || numbers[3] <= numbers[2]) {
    fail(wrong_call, "{} must be X,Y,INNER,OUTER[,RINGS,WEDGES] with 0 <= INNER < OUTER, not '{}'",
         option, text);
  }
  return {numbers[0],
          numbers[1],
          numbers[2],
          numbers[3],
          static_cast<int>(numbers[4]),
          static_cast<int>(numbers[5])};
}

Polygon parse_polygon(std::string_view text, std::string_view option) {
  const std::vector<double> numbers = parse_numbers(text, option);
  if (numbers.size() < 6 || numbers.size() % 2 != 0) {
    fail(wrong_call, "{} must be X,Y,X,Y,X,Y... for three or more vertices, not '{}'", option,
         text);
  }
  Polygon polygon{std::vector<Point2>(numbers.size() / 2)};
  for (std::size_t vertex = 0; vertex < polygon.vertices.size(); ++vertex) {
    polygon.vertices[vertex] = {numbers[2 * vertex], numbers[2 * vertex + 1]};
  }
  return polygon;
}

void ShapeOptions::declare(Parser& parser, std::string_view purpose, bool sectors) {
  sectors_ = sectors;
  const auto help = [&](std::string_view shape) {
    return fmt::format("{} {}; may be repeated", purpose, shape);
  };
  parser.add_texts(prefix_ + "rectangle", "X0,Y0,X1,Y1", rectangles_,
                   help(sectors ? "a rectangle; add ,COLUMNS,ROWS for sectors" : "a rectangle"));
  parser.add_texts(
      prefix_ + "annulus", "X,Y,INNER,OUTER", annuli_,
      help(sectors ? "a ring or disc; add ,RINGS,WEDGES for sectors" : "a ring or disc"));
  parser.add_texts(prefix_ + "polygon", "X,Y,X,Y,...", polygons_, help("a polygon"));
}

std::vector<Domain> ShapeOptions::domains() const {
  std::vector<Domain> shapes;
  const auto add = [&](const char* kind, const std::vector<std::string>& texts, auto parse) {
    const std::string option = fmt::format("--{}{}", prefix_, kind);
    std::ranges::transform(texts, std::back_inserter(shapes), [&](const std::string& text) {
      if (!sectors_ && &texts != &polygons_ && split_list(text).size() != 4) {
        fail(wrong_call, "{} must be four numbers, not '{}'", option, text);
      }
      return parse(text, option);
    });
  };
  add("rectangle", rectangles_, parse_rectangle);
  add("annulus", annuli_, parse_annulus);
  add("polygon", polygons_, parse_polygon);
  return shapes;
}

std::vector<std::string> ShapeOptions::texts() const {
  std::vector<std::string> all;
  const auto add = [&](const char* kind, const std::vector<std::string>& texts) {
    std::ranges::transform(texts, std::back_inserter(all), [&](const std::string& text) {
      return fmt::format("{}{} {}", prefix_, kind, text);
    });
  };
  add("rectangle", rectangles_);
  add("annulus", annuli_);
  add("polygon", polygons_);
  return all;
}

}  // namespace calotype::cli
