#include "host/convolve/combine.hpp"

#include <algorithm>

#include "cuda/convolve/repair.hpp"
#include "generators/convolve/variants.hpp"
#include "host/common/executor.hpp"
#include "host/common/planes.hpp"
#include "host/convolve/repair_twin.hpp"
#include "host/convolve/separation.hpp"
#include "host/convolve/tables.hpp"
#include "kernels/convolve.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::convolve {
namespace {

/// A pixel over 2^6 times its surroundings is lifted out: the sums get each tap right to about 1e-8
/// of the kernel, so below that it adds less than 1e-6 to the error of a faint neighbour.
constexpr int headroom = 6;

/// What a plane costs, in multiply-adds of the other strategy. On a GPU the filtered planes go
/// through memory.
struct Overhead {
  double factor;
  double copies;
};
constexpr Overhead cpu_overhead{1, 60};
constexpr Overhead gpu_overhead{2.5, 400};

Separation::Shape shape_of(const Engine& engine) {
  const auto knob = [&](const char* name) { return engine.knob(kernels::convolve_combine, name); };
  return {knob("rows") * knob("tiles"), knob("run")};
}

/// Roughly the multiply-adds that the device could do while the host separates the kernel.
double planning_cost(const Engine& engine, const KernelField& field) {
  // The work is mostly the series of the squared kernel at each sample.
  const int degree = 2 * field.taps.degree;
  const double operations = static_cast<double>(field.taps.count() * std::ssize(field.samples)) *
                            SpatialTerms{degree}.count() * (degree + 1);
  constexpr double seconds_each = 1.4e-9;
  return operations * seconds_each * (engine.location().is_host() ? 1e11 : 2e13);
}

Array upload_series(Engine& engine, std::int64_t terms, int span) {
  std::vector<float> values;
  for (int d = 0; d < terms; ++d) {
    for (int row = 0; row < span; ++row) {
      values.push_back(static_cast<float>(std::cos(d * std::acos(2.0 * row / (span - 1) - 1))));
    }
  }
  return engine.copy_to_device(View(values.data(), {terms, span}));
}

/// As Repair reads them: the taps, and then the divisor.
Array upload_exact_terms(Engine& engine, const KernelField& field) {
  std::vector<double> values;
  for (const auto& term : field.taps.terms.colwise()) {
    for (int j = 0; j < field.height; ++j) {
      for (int i = field.width - 1; i >= 0; --i) values.push_back(term(j * field.width + i));
      values.resize(values.size() + Repair::padding);
    }
  }
  values.insert(values.end(), field.divisor.terms.data(),
                field.divisor.terms.data() + field.divisor.terms.size());
  return engine.copy_to_device(View(values.data(), {std::ssize(values)}));
}

/// The image or the variance, as the combining kernel takes it.
struct SeparatedPlane {
  SeparatedPlane(Engine& engine, const KernelField& field, const Separation& parts,
                 bool is_variance, int span)
      : squared(is_variance),
        degree(*std::ranges::lower_bound(combine_degrees, parts.weights.degree)),
        kernel(engine, kernels::convolve_combine, fmt::format("degree{}", degree)),
        filters(engine.copy_to_device(
            View(parts.filters.data(), {parts.filters.cols(), parts.filters.rows()}))),
        parities(engine.copy_to_device(View(parts.parities.data(), {std::ssize(parts.parities)}))),
        runs(upload_pairs(engine, parts.runs)),
        starts(engine.copy_to_device(View(parts.starts.data(), {std::ssize(parts.starts)}))),
        series(upload_series(engine, std::ssize(parts.starts) - 1, span)),
        weights(engine, parts.weights, Collapsible::Axis::y, degree),
        divisor(engine, field.divisor, Collapsible::Axis::y, degree) {}

  View Frame::* member() const { return squared ? &Frame::variance : &Frame::image; }

  bool squared;
  int degree;
  GeneratedKernel kernel;
  Array filters;
  Array parities;
  Array runs;
  Array starts;
  Array series;
  Collapsible weights;
  Collapsible divisor;
  Array weight_table = {};
  Array divisor_table = {};
};

class Combine final : public Method {
 public:
  Combine(Engine& engine, const KernelField& field, std::vector<SeparatedPlane> planes)
      : engine_(engine),
        field_(field),
        shape_(shape_of(engine)),
        planes_(std::move(planes)),
        exact_terms_(upload_exact_terms(engine, field)),
        convert_(engine, DType::f32, DType::f32, {}),
        lift_(engine, kernels::convolve_lift, "f32"),
        executor_(engine, kernels::convolve_repair) {}

  Size largest_panel() const override {
    const std::int64_t spans = table_budget / planes_.back().weights.bytes_each();
    return {max_image_side, spans * shape_.span};
  }
  Size largest_tile() const override {
    return {engine_.knob(kernels::convolve_combine, "tile_columns"),
            std::int64_t{engine_.knob(kernels::convolve_combine, "tile_spans")} * shape_.span};
  }
  int row_step() const override { return shape_.span; }

  void prepare(const Region& panel) override {
    panel_ = panel;
    const double middle = field_.v_at(static_cast<double>(panel.y) + (shape_.span - 1) / 2.0);
    for (SeparatedPlane& plane : planes_) {
      plane.weight_table = plane.weights.table(middle, shape_.span * field_.scale,
                                               round_up(panel.height, shape_.span) / shape_.span);
      plane.divisor_table = plane.divisor.table(field_.v_at(panel.y), field_.scale, panel.height);
    }
  }

  void apply(const Frame& source, const Frame& tile, std::uint32_t /*copied*/) const override {
    const Region& region = tile.region;
    const int reach = std::max(field_.height, shape_.run) - 1;
    constexpr int widest_vector = 16;
    const PlaneShape padded{
        1,
        round_up(std::max<std::int64_t>(round_up(region.height, shape_.span) + reach, lift_block),
                 4),
        std::max<std::int64_t>(
            round_up(region.width, widest_vector) + round_up(field_.width, widest_vector),
            executor_.on_gpu() ? 256 : lift_block)};
    const Array memory = engine_.allocate<float>({2, padded.elements()});
    const auto flat = [&](int index) {
      return View(memory.slice(0, index, index + 1).data(), DType::f32,
                  {padded.rows, padded.columns}, {padded.pitch(), 1}, memory.location());
    };
    const View whole = flat(0);
    const View rest = flat(1);
    const std::int64_t top = region.y - panel_.y;
    const int blocks_reached = (std::max(field_.width, field_.height) / 2 + 8) / lift_block + 1;

    for (const SeparatedPlane& plane : planes_) {
      const View& result = tile.*plane.member();
      convert_(source.*plane.member(), 0, 0, padded.over(whole));
      lift_(KernelBuffer(whole), headroom, blocks_reached, KernelBuffer(rest));
      plane.kernel(
          KernelBuffer(rest), KernelBuffer(plane.filters), KernelBuffer(plane.parities),
          KernelBuffer(plane.runs), reach, KernelBuffer(plane.starts), KernelBuffer(plane.series),
          KernelBuffer(plane.weight_table.slice(0, top / shape_.span, plane.weight_table.rows())),
          KernelBuffer(plane.divisor_table.slice(0, top, top + region.height)), plane.squared,
          static_cast<int>(region.x - field_.x_anchor), static_cast<float>(field_.scale),
          KernelBuffer(result));
      add_lifted(whole, rest, result, region, plane.squared);
    }
  }

 private:
  void add_lifted(const View& whole, const View& rest, const View& result, const Region& region,
                  bool squared) const {
    const double* const terms = exact_terms_.pointer<double>();
    const Repair repair{Rows<const float>(whole),
                        Rows<const float>(rest),
                        Rows<float>(result),
                        static_cast<int>(region.width),
                        static_cast<int>(region.height),
                        terms,
                        terms + exact_terms_.size() - field_.divisor.terms.size(),
                        field_.taps.degree,
                        field_.width,
                        field_.height,
                        squared,
                        field_.has_full_support(),
                        field_.u_at(region.x),
                        field_.v_at(region.y),
                        field_.scale};
    const KernelClock::Span span(engine_.clock(), kernels::convolve_repair.name, "repair");
    if constexpr (CALOTYPE_HAS_CUDA) {
      if (executor_.on_gpu()) return launch_repair(engine_.gpu(), executor_.group_size(), repair);
    }
    const auto list = executor_.buffer<LiftedPixel>(whole.size());
    const auto sums = executor_.buffer<double>(region.width + 2 * field_.width + Repair::padding);
    CALOTYPE_TWIN(engine_.profile(), repair_tile)(repair, list.data(), sums.data());
  }

  Engine& engine_;
  const KernelField& field_;
  Separation::Shape shape_;
  std::vector<SeparatedPlane> planes_;
  Array exact_terms_;
  PlaneConverter convert_;
  GeneratedKernel lift_;
  Executor executor_;
  Region panel_;
};

}  // namespace

std::unique_ptr<Method> make_combine(Engine& engine, const KernelField& field,
                                     const PlaneSet& planes, double most_cost, double pixels) {
  const Separation::Shape shape = shape_of(engine);
  const Overhead overhead = engine.location().is_host() ? cpu_overhead : gpu_overhead;
  const double least = least_separation_cost(field);
  const int count = static_cast<int>(planes.image) + static_cast<int>(planes.variance);
  const double planning = planning_cost(engine, field) / pixels;
  if (planning + count * (overhead.copies + overhead.factor * least) > most_cost) return nullptr;

  std::vector<SeparatedPlane> separated;
  double cost = 0;
  for (const bool squared : {false, true}) {
    if (!(squared ? planes.variance : planes.image)) continue;
    const std::optional<Separation> parts = separate(field, squared, shape);
    if (!parts) return nullptr;
    cost += overhead.copies + overhead.factor * parts->cost(shape);
    if (cost > most_cost) return nullptr;
    separated.emplace_back(engine, field, *parts, squared, shape.span);
  }
  return std::make_unique<Combine>(engine, field, std::move(separated));
}

}  // namespace calotype::convolve
