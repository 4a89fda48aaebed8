// A window on an image of any type and layout, as floating-point planes with a border.
#include "generators/common/planes.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Convert : public KernelGenerator<Convert> {
 public:
  /// (channel, x, y), with any strides.
  Input<Buffer<void, 3>> image{"image"};
  /// The pixel of the image at planes(0, 0). It may lie outside.
  Input<int> left{"left"};
  Input<int> top{"top"};
  /// Outside the image: its mirror image with the edge pixel repeated, or else 0.
  Input<bool> mirror{"mirror"};
  /// Whether to mix three channels into one plane, and whether to round that to whole numbers.
  Input<bool> luma{"luma"};
  Input<bool> round_luma{"round_luma"};
  Input<double> scale{"scale"};
  /// (x, y, plane).
  Output<Buffer<void, 3>> planes{"planes"};

  void generate() {
    const Type real = planes.type();
    const Expr width = image.dim(1).extent();
    const Expr height = image.dim(2).extent();
    const auto channel = [&](const Expr& index) {
      return cast(real, image(clamp(index, 0, image.dim(0).extent() - 1),
                              mirrored(left + x_, width), mirrored(top + y_, height)));
    };
    // Rec. 601, written so that a grey pixel keeps its value exactly.
    const Expr mixed = channel(1) + cast(real, Expr(0.299)) * (channel(0) - channel(1)) +
                       cast(real, Expr(0.114)) * (channel(2) - channel(1));
    const Expr value = select(luma, select(round_luma, floor(mixed + 0.5F), mixed), channel(c_));
    const Expr inside = left + x_ >= 0 && left + x_ < width && top + y_ >= 0 && top + y_ < height;
    converted_(x_, y_, c_) = select(likely(inside) || mirror, value * cast(real, scale), 0);
    planes(x_, y_, c_) = converted_(x_, y_, c_);

    image.dim(0).set_min(0).set_stride(Expr());
    image.dim(1).set_min(0);
    image.dim(2).set_min(0);
    declare_output_planes(planes);
    image.set_estimates({{0, 1}, {0, 1920}, {0, 1080}});
    for (auto* offset : {&left, &top}) offset->set_estimate(-12);
    for (auto* flag : {&luma, &round_luma}) flag->set_estimate(false);
    mirror.set_estimate(true);
    scale.set_estimate(1.0);
    planes.set_estimates({{0, 1968}, {0, get_target().has_gpu_feature() ? 1112 : 64}, {0, 1}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size(planes.type()) * knobs["vectors"];
    planes.vectorize(x_, lanes, TailStrategy::ShiftInwards).never_partition({y_, c_});
    const Expr pixel_stride = image.dim(1).stride();
    planes.specialize(!luma && pixel_stride == 1);
    if (image.type() == UInt(8) && planes.type() == Float(32)) {
      for (const int stride : {3, 4}) planes.specialize(pixel_stride == stride);
    }
    planes.never_partition(x_);  // Other layouts gather their pixels, so the border costs no more.
  }

  void schedule_cuda() {
    const Var tx = tile_for_gpu(planes, knobs).first;
    planes.never_partition_all();
    converted_.compute_at(planes, tx).store_in(MemoryType::Register).unroll(x_).unroll(y_);
    converted_.specialize(!luma);
  }

 private:
  static Expr mirrored(const Expr& index, const Expr& size) {
    const Expr phase = index % (2 * size);
    const Expr outside = min(phase, 2 * size - 1 - phase);
    return unsafe_promise_clamped(select(index >= 0 && index < size, likely(index), outside), 0,
                                  size - 1);
  }

  Var x_{"x"};
  Var y_{"y"};
  Var c_{"c"};
  Func converted_{"converted"};
};

}  // namespace

KernelDefinition define_kernel() {
  std::vector<KernelDefinition::Variant> variants;
  for (const char* bits : {"32", "64"}) {
    for (const std::string type : {"uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64",
                                   "int64", "float32", "float64"}) {
      variants.push_back(
          {fmt::format("{}{}_to_f{}", type[0], type.substr(type.find('t') + 1), bits),
           {{"image.type", type}, {"planes.type", fmt::format("float{}", bits)}}});
    }
  }
  return {.cpu_knobs = {{"vectors", {1, 2, 4}}},
          .cuda_knobs = gpu_tile_knobs(),
          .generator = Convert::make,
          .variants = variants,
          .large_buffers = true};
}

}  // namespace calotype
