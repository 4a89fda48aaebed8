#include "host/dic/window_moments.hpp"

#include "cuda/dic/warp.hpp"
#include "kernels/dic.hpp"

namespace calotype::dic {

WindowMoments::WindowMoments(Engine& engine, DType type, int side, int degree,
                             const std::vector<std::array<int, 2>>& products, double unit)
    : kernel_(engine, kernels::dic_moments, name_of(type)), side_(side) {
  const auto upload_pairs = [&](const std::vector<std::array<int, 2>>& pairs) {
    return engine.copy_to_device(View(pairs.data(), DType::i32, {std::ssize(pairs), 2}));
  };
  std::vector<std::array<int, 2>> powers(terms_of(degree));
  for (int term = 0; term < terms_of(degree); ++term)
    powers[term] = {power_of_x(term), power_of_y(term)};
  factors_ = upload_pairs(products);
  powers_ = upload_pairs(powers);
  weights_ = visit(type, [&]<class T>(T) {
    std::vector<T> weights((degree + 1) * side, 1);
    for (int index = side; index < std::ssize(weights); ++index) {
      const int offset = index % side - side / 2;
      weights[index] = static_cast<T>(weights[index - side] * unit * offset);
    }
    return engine.copy_to_device(View(weights.data(), {degree + 1, side}));
  });
}

int WindowMoments::operator()(const Source& left, const Source& right, const DicGrid& grid,
                              const View& sums, int first) const {
  const int x = grid.left - side_ / 2;
  const int y = grid.top - side_ / 2;
  const std::int64_t stride = sums.strides()[0];
  const View target(sums.slice(0, first, first + 1).data(), sums.type(),
                    {factors_.rows(), powers_.rows(), grid.rows, grid.columns},
                    {powers_.rows() * stride, stride, grid.columns, 1}, sums.location());
  kernel_(KernelBuffer(left.planes, {left.left - x, left.top - y}),
          KernelBuffer(right.planes, {right.left - x, right.top - y}), KernelBuffer(factors_),
          KernelBuffer(powers_), KernelBuffer(weights_), grid.step, KernelBuffer(target));
  return first + static_cast<int>(factors_.rows() * powers_.rows());
}

}  // namespace calotype::dic
