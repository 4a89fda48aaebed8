#include "calotype/array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/fail.hpp"
#include "runtime/memory_pool.hpp"

namespace calotype {
namespace {

Dims packed_strides(const Dims& shape) {
  Dims strides = shape;
  std::uint64_t stride = 1;  // Unsigned: a shape that overflows is refused after this.
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  return strides;
}

void require_axis(const View& view, int axis) {
  if (axis < 0 || axis >= view.rank()) {
    fail(Error::Kind::invalid_input, "a view of shape {} has no axis {}", view.shape().text(),
         axis);
  }
}

const void* advanced(const View& view, int axis, std::int64_t steps) {
  const auto element = static_cast<std::int64_t>(size_of(view.type()));
  return static_cast<const std::byte*>(view.data()) + steps * view.strides()[axis] * element;
}

}  // namespace

std::size_t size_of(DType type) {
  return visit(type, [](auto zero) { return sizeof zero; });
}

std::string_view name_of(DType type) {
  constexpr std::array names{"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

Dims::Dims(std::span<const std::int64_t> values) : rank_(static_cast<int>(values.size())) {
  if (rank_ > max_rank) {
    fail(Error::Kind::invalid_input, "an array has at most {} axes, not {}", max_rank, rank_);
  }
  std::ranges::copy(values, values_.begin());
}

std::string Dims::text() const { return fmt::format("{}", fmt::join(begin(), end(), " x ")); }

View::View(const void* data, DType type, const Dims& shape, const Dims& strides, Location location)
    : data_(const_cast<void*>(data)),
      shape_(shape),
      strides_(strides),
      type_(type),
      location_(location) {
  if (strides.rank() != shape.rank()) {
    fail(Error::Kind::invalid_input, "the shape {} and the strides {} differ in length",
         shape.text(), strides.text());
  }
  auto bytes = static_cast<std::int64_t>(size_of(type));
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) {
      fail(Error::Kind::invalid_input, "{} is not a possible shape", shape.text());
    }
  }
}

View::View(const void* data, DType type, const Dims& shape, Location location)
    : View(data, type, shape, packed_strides(shape), location) {}

std::int64_t View::size() const {
  std::int64_t size = rank() > 0 ? 1 : 0;
  for (const std::int64_t extent : shape_) size *= extent;
  return size;
}

bool View::is_packed() const {
  const Dims packed = packed_strides(shape_);
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape_[axis] > 1 && strides_[axis] != packed[axis]) return empty();
  }
  return true;
}

View View::slice(int axis, std::int64_t begin, std::int64_t end) const {
  require_axis(*this, axis);
  if (begin < 0 || begin > end || end > shape_[axis]) {
    fail(Error::Kind::invalid_input, "{} to {} is outside axis {} of a view of shape {}", begin,
         end, axis, shape_.text());
  }
  Dims shape = shape_;
  shape[axis] = end - begin;
  return {advanced(*this, axis, begin), type_, shape, strides_, location_};
}

View View::flipped(int axis) const {
  require_axis(*this, axis);
  Dims strides = strides_;
  strides[axis] = -strides[axis];
  const std::int64_t last = std::max<std::int64_t>(shape_[axis] - 1, 0);
  return {advanced(*this, axis, last), type_, shape_, strides, location_};
}

View View::transposed() const {
  require_axis(*this, 1);
  View result = *this;
  std::swap(result.shape_[0], result.shape_[1]);
  std::swap(result.strides_[0], result.strides_[1]);
  return result;
}

void View::require_type(DType type) const {
  if (type != type_ && rank() > 0) {
    fail(Error::Kind::invalid_input, "the array holds {}, not {}", name_of(type_), name_of(type));
  }
}

void View::require_span(DType type, std::size_t row_bytes) const {
  require_type(type);
  if (!location_.is_host()) {
    fail(Error::Kind::invalid_input, "the array is on a GPU: use Context::copy_to_host first");
  }
  if (!is_packed()) fail(Error::Kind::invalid_input, "the view has gaps, so it is not a span");
  if (row_bytes != 0 && bytes() != rows() * row_bytes) {
    fail(Error::Kind::invalid_input, "rows of an array of shape {} are not records of {} bytes",
         shape_.text(), row_bytes);
  }
}

Array::Array(DType type, const Dims& shape) {
  const std::size_t bytes = View(nullptr, type, shape).bytes();
  owner_ = std::make_shared<MemoryPool>(MemoryPool::host_source())->share(bytes);
  static_cast<View&>(*this) = View(owner_.get(), type, shape);
}

}  // namespace calotype
