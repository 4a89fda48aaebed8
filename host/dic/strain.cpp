#include "calotype/strain.hpp"

#include "cuda/dic/strain_fit.hpp"
#include "host/common/executor.hpp"
#include "host/common/transfers.hpp"
#include "host/dic/field_check.hpp"
#include "host/dic/neighbours.hpp"
#include "host/dic/options.hpp"
#include "host/dic/window_moments.hpp"
#include "kernels/dic.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace dic;

constexpr std::int64_t strain_columns = sizeof(StrainPoint) / sizeof(float);

const DicStatus* statuses_of(const View& status) {
  return static_cast<const DicStatus*>(status.data());
}

}  // namespace

class StrainCalculator::Plan {
 public:
  Plan(const Context& context, const StrainOptions& options)
      : context_(context),
        engine_(context.engine()),
        options_(options),
        executor_(engine_, kernels::dic_subsets) {}

  Engine& engine() const { return engine_; }
  const StrainOptions& options() const { return options_; }

  StrainField run(const DicField& given) {
    require_field(given);
    const Stopwatch watch;
    const DicField field{given.grid, packed(given.points), packed(given.status)};
    double spacing = 0;
    const Array strains = field.grid ? on_grid(field, spacing) : on_list(field, spacing);
    const Array host = on_host(engine_, strains);
    const auto valid = std::ranges::count_if(
        host.span<StrainPoint>(), [](const StrainPoint& point) { return is_number(point.exx); });
    StrainField result{given.points.location().is_host() ? host
                       : field.grid                      ? strains
                                                         : engine_.copy_to_device(host),
                       {{{"points", host.rows()}, {"valid", valid}},
                        {{"strain", watch.seconds()}},
                        {{"spacing", spacing}}}};
    if (valid == 0)
      result.report.warnings.emplace_back("No point has enough valid neighbours for a strain.");
    return result;
  }

 private:
  Array packed(const Array& array) const {
    return array.is_packed() ? array : engine_.copy_to_device(array);
  }

  /// What the corner of a grid leaves of a window, and never an exact fit.
  double least_points() const { return std::max(options_.window * options_.window / 4.0, 4.0); }

  Array on_grid(const DicField& field, double& spacing) {
    const DicGrid& grid = *field.grid;
    spacing = grid.step;
    const std::int64_t count = field.points.rows();
    const Array points = engine_.on_device(field.points);
    const Array status = engine_.on_device(field.status);
    const auto* records = static_cast<const DicPoint*>(points.data());
    const Array planes = engine_.allocate<double>({3, grid.rows + 2, grid.columns + 2});
    executor_.for_each(planes.size() / 3,
                       FillStrainPlanes{records, statuses_of(status), grid.columns, grid.rows,
                                        planes.pointer<double>()});

    const Array sums = engine_.allocate<double>({WindowSums::count, count});
    const WindowMoments::Source source{planes, -1, -1};
    const auto add = [&](int degree, const std::vector<std::array<int, 2>>& products, int first) {
      const WindowMoments moments(engine_, DType::f64, options_.window, degree, products,
                                  grid.step);
      return moments(source, source, {0, 0, 1, grid.columns, grid.rows}, sums, first);
    };
    add(1, {{0, 1}, {0, 2}}, add(2, {{0, 0}}, 0));

    Array strains = engine_.allocate<float>({count, strain_columns});
    executor_.for_each(count, FitStrain{records, statuses_of(status), sums.pointer<double>(), count,
                                        least_points(), options_.measure,
                                        static_cast<StrainPoint*>(strains.data())});
    return strains;
  }

  /// Lists are short, so this is the host's work on any device.
  Array on_list(const DicField& field, double& spacing) {
    const Array records = on_host(engine_, field.points);
    const Array status = on_host(engine_, field.status);
    const auto points = records.span<const DicPoint>();
    spacing = Neighbours::spacing(points);
    const double reach = spacing * options_.window / 2;
    const Neighbours neighbours(points, reach);
    Array strains = engine_.allocate_host(DType::f32, {records.rows(), strain_columns});
    const auto results = strains.span<StrainPoint>();
    engine_.threads().parallel_for(records.rows(), [&](std::int64_t index, int) {
      const DicPoint& point = points[index];
      WindowSums sums{};
      if (is_valid(point, statuses_of(status)[index])) {
        neighbours.each_near(point.x, point.y, reach, [&](std::int64_t near) {
          const DicPoint& other = points[near];
          if (is_valid(other, statuses_of(status)[near]))
            sums.add(other.x - point.x, other.y - point.y, other.u, other.v);
        });
      }
      results[index] = fit_strain(point.x, point.y, sums, 4, options_.measure);
    });
    return strains;
  }

  Context context_;
  Engine& engine_;
  StrainOptions options_;
  Executor executor_;
};

StrainCalculator::StrainCalculator(const Context& context, const StrainOptions& options)
    : plan_(std::make_unique<Plan>(context, resolved(options))) {}

StrainCalculator::StrainCalculator(StrainCalculator&&) noexcept = default;
StrainCalculator& StrainCalculator::operator=(StrainCalculator&&) noexcept = default;
StrainCalculator::~StrainCalculator() = default;

StrainField StrainCalculator::run(const DicField& field) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(field);
}

const StrainOptions& StrainCalculator::options() const { return plan_->options(); }

}  // namespace calotype
