#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace calotype {

/// Pipelines and file readers refuse a longer side.
inline constexpr std::int64_t max_image_side = 65536;

enum class DType : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

std::size_t size_of(DType type);
/// "u8", "f32" and so on.
std::string_view name_of(DType type);

template <class T>
  requires std::is_arithmetic_v<T>
constexpr DType dtype_of() {
  if constexpr (std::is_floating_point_v<T>) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8);
    return sizeof(T) == 4 ? DType::f32 : DType::f64;
  } else {
    constexpr int log_size = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<DType>(2 * log_size + (std::is_signed_v<T> ? 1 : 0));
  }
}

/// Where data lives: in host memory, or on one CUDA device.
struct Location {
  int gpu = -1;

  static constexpr Location host() { return {}; }
  static constexpr Location cuda(int index = 0) { return {index}; }
  constexpr bool is_host() const { return gpu < 0; }
  bool operator==(const Location&) const = default;
};

/// Up to four extents or strides, outermost first as in NumPy: (rows, columns, channels).
class Dims {
 public:
  static constexpr int max_rank = 4;

  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values) : Dims(std::span(values)) {}
  explicit Dims(std::span<const std::int64_t> values);

  int rank() const { return rank_; }
  std::int64_t operator[](int axis) const { return values_[axis]; }
  std::int64_t& operator[](int axis) { return values_[axis]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + rank_; }
  /// "480 x 640 x 3".
  std::string text() const;
  bool operator==(const Dims&) const = default;

 private:
  std::array<std::int64_t, max_rank> values_{};
  int rank_ = 0;
};

/// A strided window on memory that someone else owns. Strides count elements and may be negative.
/// Like a pointer, a const view does not make its data const; pipelines never write to an input.
class View {
 public:
  View() = default;
  View(const void* data, DType type, const Dims& shape, const Dims& strides,
       Location location = {});
  /// Rows packed one after another, without gaps.
  View(const void* data, DType type, const Dims& shape, Location location = {});
  template <class T>
  View(const T* data, const Dims& shape, Location location = {})
      : View(data, dtype_of<T>(), shape, location) {}

  void* data() const { return data_; }
  DType type() const { return type_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  Location location() const { return location_; }

  int rank() const { return shape_.rank(); }
  std::int64_t rows() const { return shape_[0]; }
  std::int64_t columns() const { return rank() > 1 ? shape_[1] : 1; }
  std::int64_t channels() const { return rank() > 2 ? shape_[2] : 1; }
  /// The number of elements. A default-made view has none.
  std::int64_t size() const;
  std::size_t bytes() const { return size() * size_of(type_); }
  bool empty() const { return size() == 0; }
  bool is_packed() const;

  /// The indices from `begin` up to, but without, `end` along one axis.
  View slice(int axis, std::int64_t begin, std::int64_t end) const;
  /// The same elements with one axis running backwards.
  View flipped(int axis) const;
  /// The same elements with rows and columns exchanged.
  View transposed() const;

  /// The first element, on the host or the device. Throws unless T is the element type.
  template <class T>
  T* pointer() const {
    require_type(dtype_of<std::remove_const_t<T>>());
    return static_cast<T*>(data_);
  }

  /// Every element of a packed host view. T is the element type, or a record that spans one row
  /// and names the element type as T::Scalar.
  template <class T>
  std::span<T> span() const {
    if constexpr (std::is_arithmetic_v<T>) {
      require_span(dtype_of<std::remove_const_t<T>>(), 0);
    } else {
      require_span(dtype_of<typename T::Scalar>(), sizeof(T));
    }
    return {static_cast<T*>(data_), bytes() / sizeof(T)};
  }

  /// One element of a host view. Only the type is checked.
  template <class T>
  T& at(std::int64_t row, std::int64_t column = 0, std::int64_t channel = 0) const {
    return pointer<T>()[row * strides_[0] + column * strides_[1] + channel * strides_[2]];
  }

 private:
  void require_type(DType type) const;
  void require_span(DType type, std::size_t row_bytes) const;

  void* data_ = nullptr;
  Dims shape_;
  Dims strides_;
  DType type_ = DType::u8;
  Location location_;
};

/// A view that keeps its memory alive. Copies share the data, and may outlive their context.
class Array : public View {
 public:
  Array() = default;
  Array(const View& view, std::shared_ptr<void> owner) : View(view), owner_(std::move(owner)) {}
  /// Packed, uninitialised host memory from the system. Context::allocate draws on a pool instead.
  Array(DType type, const Dims& shape);

  /// The first `count` rows, sharing this array's memory.
  Array first(std::int64_t count) const { return {slice(0, 0, count), owner_}; }
  const std::shared_ptr<void>& owner() const { return owner_; }

 private:
  std::shared_ptr<void> owner_;
};

/// Calls `visitor` with a zero of the C++ type that `type` names.
template <class Visitor>
decltype(auto) visit(DType type, Visitor&& visitor) {
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type
    case DType::u8:
      return visitor(std::uint8_t{});
    case DType::i8:
      return visitor(std::int8_t{});
    case DType::u16:
      return visitor(std::uint16_t{});
    case DType::i16:
      return visitor(std::int16_t{});
    case DType::u32:
      return visitor(std::uint32_t{});
    case DType::i32:
      return visitor(std::int32_t{});
    case DType::u64:
      return visitor(std::uint64_t{});
    case DType::i64:
      return visitor(std::int64_t{});
    case DType::f32:
      return visitor(float{});
    case DType::f64:
      break;
  }  // NOLINTEND(bugprone-branch-clone)
  return visitor(double{});
}

}  // namespace calotype
