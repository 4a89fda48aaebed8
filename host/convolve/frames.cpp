#include "host/convolve/frames.hpp"

#include "cuda/common/compaction_steps.hpp"
#include "cuda/convolve/frame_steps.hpp"
#include "host/common/executor.hpp"
#include "host/common/planes.hpp"
#include "host/common/text_lists.hpp"
#include "kernels/convolve.hpp"
#include "runtime/fail.hpp"

namespace calotype::convolve {
namespace {

/// Calls `visitor` with a zero of the mask's type.
template <class Visitor>
void visit_mask(const View& mask, Visitor visitor) {
  mask.type() == DType::u16 ? visitor(std::uint16_t{}) : visitor(std::uint32_t{});
}

void copy_plane(Engine& engine, const View& source, std::int64_t left, std::int64_t top,
                const View& target) {
  if (source.rank() == 0 || target.rank() == 0) return;
  const auto copy = [&]<class T>(T) {
    Executor(engine, kernels::convolve_repair)
        .for_each(target.size(), CopyWindow<T>{ImageSamples(source), left, top, target.columns(),
                                               Rows<T>(target)});
  };
  target.type() == DType::f32 ? copy(float{}) : visit_mask(target, copy);
}

Array plane_as(Engine& engine, const View& plane, DType type) {
  if (plane.rank() == 0) return {};
  // The sign of a mask's type means nothing.
  const bool same_bits =
      plane.type() == type || (type != DType::f32 && size_of(plane.type()) == size_of(type));
  if (same_bits) {
    const View retyped(plane.data(), type, plane.shape(), plane.strides(), plane.location());
    const bool usable = plane.strides()[1] == 1 && plane.strides()[0] >= plane.columns() &&
                        plane.strides()[0] <= 2 * max_image_side;
    return usable ? engine.on_device(retyped) : engine.copy_to_device(retyped);
  }
  Array converted = engine.allocate(type, plane.shape());
  copy_plane(engine, engine.on_device(plane), 0, 0, converted);
  return converted;
}

template <class Word>
Planes<Word> planes_of(const Frame& frame) {
  return {Rows<float>(frame.image), Rows<float>(frame.variance), Rows<Word>(frame.mask)};
}

}  // namespace

void require_masked_image(const MaskedView& input, std::string_view what) {
  constexpr auto kind = Error::Kind::invalid_input;
  if (input.image.rank() != 2) {
    fail(kind, "{} must be rows x columns, but its shape is ({})", what,
         input.image.shape().text());
  }
  require_image(input.image, what);
  for (const auto& [name, plane] : {std::pair("variance", input.variance), {"mask", input.mask}}) {
    if (plane.rank() != 0 && plane.shape() != input.image.shape()) {
      fail(kind, "{} has the shape ({}), but its {} ({})", what, input.image.shape().text(), name,
           plane.shape().text());
    }
  }
  if (input.mask.rank() != 0 && input.mask.type() > DType::i32) {
    fail(kind, "the mask of {} must hold integers of up to 32 bits, not {}", what,
         name_of(input.mask.type()));
  }
  constexpr std::int64_t farthest = std::int64_t{1} << 30;
  if (std::max(input.x0, input.y0) > farthest || std::min(input.x0, input.y0) < -farthest) {
    fail(kind, "the origin of {} is ({}, {}), but must be within {} of zero", what, input.x0,
         input.y0, farthest);
  }
}

void warn_of_unknown_planes(std::string_view list, const MaskPlanes& planes, Report& report) {
  for (const std::string_view name : split_list(list)) {
    if (planes.find(name) || MaskPlanes::standard().find(name)) continue;
    report.warnings.push_back(fmt::format("The mask has no plane {}.", name));
  }
}

DType mask_type_for(const View& mask, std::uint32_t bits) {
  return size_of(mask.type()) > 2 || bits > 0xFFFF ? DType::u32 : DType::u16;
}

OwnedFrame frame_of(Engine& engine, const MaskedView& input, DType mask_type) {
  return {{input.x0, input.y0, input.image.columns(), input.image.rows()},
          plane_as(engine, input.image, DType::f32),
          plane_as(engine, input.variance, DType::f32),
          plane_as(engine, input.mask, mask_type)};
}

OwnedFrame allocate_frame(Engine& engine, const Region& region, bool with_variance,
                          DType mask_type) {
  const Dims shape{region.height, region.width};
  return {region, engine.allocate<float>(shape),
          with_variance ? engine.allocate<float>(shape) : Array(),
          engine.allocate(mask_type, shape)};
}

OwnedFrame allocate_like(Engine& engine, const Frame& frame, const Region& region) {
  const auto like = [&](const View& plane) {
    return plane.rank() == 0 ? Array()
                             : engine.allocate(plane.type(), {region.height, region.width});
  };
  return {region, like(frame.image), like(frame.variance), like(frame.mask)};
}

void copy_nearest(Engine& engine, const Frame& source, const Frame& target) {
  for (const View Frame::* plane : {&Frame::image, &Frame::variance, &Frame::mask}) {
    copy_plane(engine, source.*plane, target.region.x - source.region.x,
               target.region.y - source.region.y, target.*plane);
  }
}

void clear_mask(Engine& engine, const View& mask) {
  visit_mask(mask, [&]<class Word>(Word) {
    Executor(engine, kernels::convolve_repair)
        .for_each(mask.size(), Clear<Word>{mask.pointer<Word>()});
  });
}

void fill_border(Engine& engine, const Frame& source, const Frame& target, const Region& inner,
                 std::uint32_t bits) {
  const Region& outer = target.region;
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  const Border border{narrow(outer.width),       narrow(outer.height), narrow(inner.x - outer.x),
                      narrow(inner.y - outer.y), narrow(inner.width),  narrow(inner.height)};
  const KernelClock::Span span(engine.clock(), kernels::convolve_repair.name, "border");
  visit_mask(target.mask, [&]<class Word>(Word) {
    Executor(engine, kernels::convolve_repair)
        .for_each(border.size(),
                  FillBorder<Word>{border, planes_of<Word>(source), planes_of<Word>(target),
                                   static_cast<Word>(bits)});
  });
}

MaskedImage deliver(Engine& engine, const OwnedFrame& frame, MaskPlanes planes, Location location) {
  MaskedImage result{frame.image,    frame.variance, frame.mask,
                     frame.region.x, frame.region.y, std::move(planes)};
  if (location == engine.location()) return result;
  for (Array* plane : {&result.image, &result.variance, &result.mask}) {
    *plane = engine.queue_copy_to_host(*plane);
  }
  engine.synchronize();
  return result;
}

}  // namespace calotype::convolve
