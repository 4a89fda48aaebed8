#include "host/io/dic/field_tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace calotype::io {
namespace {

constexpr int pixel_decimals = 6;
constexpr int strain_decimals = 8;
constexpr int curvature_decimals = 10;
constexpr int degree_decimals = 5;

template <class Point>
PointColumn column_of(std::string_view name, std::span<const Point> points, float Point::* member,
                      int decimals) {
  return {name, sizeof(Point) / sizeof(float), &(points.front().*member), decimals};
}

PointTable start_table(std::string title, const DicField& field,
                       std::optional<double> mm_per_pixel) {
  const auto points = field.points.span<const DicPoint>();
  const int decimals = field.grid ? 0 : 4;
  return {std::move(title),
          std::ssize(points),
          {column_of("x", points, &DicPoint::x, decimals),
           column_of("y", points, &DicPoint::y, decimals)},
          field.grid,
          points,
          mm_per_pixel};
}

void add_millimetres(PointTable& table, std::string_view name, float DicPoint::* member) {
  if (!table.mm_per_pixel) return;
  // As fine as the pixel columns, whatever the scale.
  const int zeros = static_cast<int>(std::ceil(-std::log10(*table.mm_per_pixel)));
  table.columns.push_back(
      column_of(name, table.motion, member, std::clamp(pixel_decimals + zeros, 1, 12)));
  table.columns.back().factor = *table.mm_per_pixel;
}

}  // namespace

PointTable table_of(const DicField& field, std::optional<double> mm_per_pixel) {
  PointTable table = start_table("displacement", field, mm_per_pixel);
  const auto add = [&](std::string_view name, float DicPoint::* member, int decimals) {
    table.columns.push_back(column_of(name, table.motion, member, decimals));
  };
  add("u", &DicPoint::u, pixel_decimals);
  add("v", &DicPoint::v, pixel_decimals);
  add("zncc", &DicPoint::zncc, 6);
  std::vector<std::string> words(dic_status_count);
  for (int code = 0; code < dic_status_count; ++code) {
    words[code] = name_of(static_cast<DicStatus>(code));
  }
  table.columns.push_back({.name = "status",
                           .stride = 1,
                           .codes = field.status.pointer<std::uint8_t>(),
                           .words = std::move(words)});
  add("ux", &DicPoint::ux, strain_decimals);
  add("uy", &DicPoint::uy, strain_decimals);
  add("vx", &DicPoint::vx, strain_decimals);
  add("vy", &DicPoint::vy, strain_decimals);
  add("sigma_u", &DicPoint::sigma_u, pixel_decimals);
  add("sigma_v", &DicPoint::sigma_v, pixel_decimals);
  if (!field.curvatures.empty()) {
    constexpr std::array names{"uxx", "uxy", "uyy", "vxx", "vxy", "vyy"};
    table.columns.reserve(table.columns.size() + names.size());
    for (const float* first = field.curvatures.pointer<float>(); const char* name : names) {
      table.columns.push_back({name, names.size(), first++, curvature_decimals});
    }
  }
  add_millimetres(table, "x_mm", &DicPoint::x);
  add_millimetres(table, "y_mm", &DicPoint::y);
  add_millimetres(table, "u_mm", &DicPoint::u);
  add_millimetres(table, "v_mm", &DicPoint::v);
  return table;
}

PointTable table_of(const StrainField& strain, const DicField& field, const StrainOptions& options,
                    std::optional<double> mm_per_pixel) {
  const std::string measure = measure_name(options);
  PointTable table = start_table(measure + " strain", field, mm_per_pixel);
  const auto add = [&](std::string_view name, float StrainPoint::* member, int decimals) {
    table.columns.push_back(
        column_of(name, strain.points.span<const StrainPoint>(), member, decimals));
  };
  add("exx", &StrainPoint::exx, strain_decimals);
  add("eyy", &StrainPoint::eyy, strain_decimals);
  add("exy", &StrainPoint::exy, strain_decimals);
  add("e1", &StrainPoint::e1, strain_decimals);
  add("e2", &StrainPoint::e2, strain_decimals);
  add("angle", &StrainPoint::angle, degree_decimals);
  add("rotation", &StrainPoint::rotation, degree_decimals);
  static constexpr std::array<std::uint8_t, 4> codes{0, 1, 2, 3};
  table.columns.push_back({.name = "measure",
                           .codes = &codes.at(static_cast<int>(options.measure)),
                           .words = std::vector(codes.size(), measure)});
  add_millimetres(table, "x_mm", &DicPoint::x);
  add_millimetres(table, "y_mm", &DicPoint::y);
  return table;
}

std::string measure_name(StrainOptions options) {
  const std::vector<Option> all = describe(options);
  return std::ranges::find(all, "measure", &Option::name)->text();
}

}  // namespace calotype::io
