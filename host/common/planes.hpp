// Floating-point planes for the generated kernels, laid out as generators/common/layout.hpp says.
#pragma once

#include <cstdint>

#include "calotype/array.hpp"

#include "runtime/engine.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype {

constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

/// Throws unless the view is rows x columns, or that x up to four channels, within the size limit.
void require_image(const View& image, std::string_view what);

/// And unless it has the size of `other`, which is so named in the message.
void require_size(const View& image, std::string_view what, std::int64_t width, std::int64_t height,
                  std::string_view other);

struct PlaneShape {
  std::int64_t planes;
  std::int64_t rows;
  std::int64_t columns;

  /// Elements from one row to the next.
  std::int64_t pitch() const;
  std::int64_t elements() const { return planes * rows * pitch(); }
  /// A (plane, row, column) view of this shape at the start of `memory`.
  View over(const View& memory) const;
};

/// Fills planes from a window on an image of one type, which may reach beyond its border.
class PlaneConverter {
 public:
  struct Rules {
    bool mirror = true;  ///< Beyond the border: the mirror image, or else 0.
    bool round_luma = false;
    double scale = 1;
  };

  PlaneConverter(Engine& engine, DType from, DType to, const Rules& rules);

  /// One plane from three or more channels is their luma. (left, top) lands on the first element.
  void operator()(const View& image, std::int64_t left, std::int64_t top, const View& planes) const;

 private:
  GeneratedKernel kernel_;
  Rules rules_;
};

}  // namespace calotype
