// Compiled once per CPU profile: see cmake/Ducc.cmake.
#include "runtime/fft/ducc_pass.hpp"

#include <ducc0/fft/fft.h>
#include <ducc0/fft/fftnd_impl.h>

// NOLINTBEGIN(bugprone-suspicious-include): one object holds all that a profile needs
#include <ducc0/infra/mav.cc>
#include <ducc0/infra/threading.cc>
// NOLINTEND(bugprone-suspicious-include)

namespace ducc0::detail_threading {
namespace {

class CallingThread final : public thread_pool {
 public:
  std::size_t nthreads() const override { return 1; }
  std::size_t adjust_nthreads(std::size_t /*wanted*/) const override { return 1; }
  void submit(std::function<void()> work) override { work(); }
};

}  // namespace

thread_pool* get_active_pool() {
  static CallingThread pool;
  return &pool;
}
thread_pool* set_active_pool(thread_pool* /*new_pool*/) { return get_active_pool(); }

}  // namespace ducc0::detail_threading

void CALOTYPE_DUCC_ENTRY(const calotype::DuccPass& pass) {
  using enum calotype::DuccPass::Kind;
  using Complex = std::complex<float>;
  using Shape = ducc0::fmav_info::shape_t;
  auto* const pairs = reinterpret_cast<Complex*>(pass.spectrum);
  const std::size_t width = pass.columns / 2 + 1;
  if (pass.kind == columns_forward || pass.kind == columns_inverse) {
    const ducc0::vfmav<Complex> block(pairs, Shape{pass.rows, pass.lines},
                                      {static_cast<std::ptrdiff_t>(width), 1});
    ducc0::c2c(block, block, {0}, pass.kind == columns_forward, 1.0F);
    return;
  }
  const ducc0::vfmav<float> real(pass.real, Shape{pass.lines, pass.columns});
  const ducc0::vfmav<Complex> spectrum(pairs, Shape{pass.lines, width});
  pass.kind == rows_forward ? ducc0::r2c(real, spectrum, std::size_t{1}, true, 1.0F)
                            : ducc0::c2r(spectrum, real, std::size_t{1}, false, 1.0F);
}
