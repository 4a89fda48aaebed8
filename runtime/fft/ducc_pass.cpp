// Compiled once per CPU profile: see cmake/Ducc.cmake.
#include "runtime/fft/ducc_pass.hpp"

#include <ducc0/fft/fft.h>
#include <ducc0/fft/fftnd_impl.h>

// NOLINTBEGIN(bugprone-suspicious-include): one object holds all that a profile needs
#include <ducc0/infra/mav.cc>
#include <ducc0/infra/threading.cc>
// NOLINTEND(bugprone-suspicious-include)

#include "runtime/fft/line_bundles.hpp"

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

namespace {

using calotype::DuccPass;
using ducc0::aligned_array;
using ducc0::detail_fft::get_plan;
using Simd = ducc0::detail_fft::fft1d_simd<float>;
using Complex = ducc0::Cmplx<Simd>;

constexpr std::size_t lanes = Simd::size();
using Bundles = calotype::LineBundles<lanes>;

Bundles::Vector* vectors(void* bundle) { return static_cast<Bundles::Vector*>(bundle); }

/// ducc's spectrum of a real row lacks the first pair's imaginary part, which is 0, and for an even
/// length the last pair's.
void along_rows(const DuccPass& pass, bool forward) {
  const std::size_t length = pass.columns;
  const std::size_t pitch = 2 * (length / 2 + 1);
  const auto plan = get_plan<ducc0::pocketfft_r<float>>(length, false);
  aligned_array<Simd> memory(length + plan->bufsize());
  Simd* const bundle = memory.data();
  for (std::size_t first = 0; first < pass.lines; first += lanes) {
    Bundles::Rows real{};
    Bundles::Rows packed{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t row = std::min(first + lane, pass.lines - 1);  // Spare lanes repeat it.
      real[lane] = pass.real + row * length;
      packed[lane] = pass.spectrum + row * pitch + 1;
      if (!forward) packed[lane][0] = packed[lane][-1];
    }
    Bundles::gather_rows(forward ? real : packed, length, vectors(bundle));
    Simd* const result = plan->exec(bundle, bundle + length, 1.0F, forward);
    Bundles::scatter_rows(vectors(result), length, forward ? packed : real);
    for (std::size_t lane = 0; forward && lane < std::min(lanes, pass.lines - first); ++lane) {
      packed[lane][-1] = std::exchange(packed[lane][0], 0);
      if (length % 2 == 0) packed[lane][length] = 0;
    }
  }
}

void along_columns(const DuccPass& pass, bool forward) {
  // Two cache lines of each row at a time, and some rows ahead.
  constexpr std::size_t strip = 16;
  constexpr std::size_t ahead = 12;
  const std::size_t length = pass.rows;
  const std::size_t pitch = 2 * (pass.columns / 2 + 1);
  const auto plan = get_plan<ducc0::pocketfft_c<float>>(length, false);
  const std::size_t room = (length + plan->bufsize()) | 1;
  aligned_array<Complex> memory(strip / lanes * room);
  std::array<Complex*, strip / lanes> bundles{};

  for (std::size_t left = 0; left < pass.lines; left += strip) {
    const std::size_t width = std::min(strip, pass.lines - left);
    const std::size_t used = (width + lanes - 1) / lanes;
    const auto each_piece = [&](bool only_live, const auto& move) {
      const std::size_t end = only_live ? pass.end_live : length;
      for (std::size_t row = only_live ? pass.begin_live : 0; row < end; ++row) {
        float* const pairs = pass.spectrum + row * pitch + 2 * left;
        if (row + ahead < end) {
          for (const std::size_t at : {std::size_t{0}, width, 2 * width - 1})
            __builtin_prefetch(pairs + ahead * pitch + at);
        }
        for (std::size_t k = 0; k < used; ++k)
          move(pairs + 2 * k * lanes, width - k * lanes, vectors(bundles[k] + row));
      }
    };
    for (std::size_t k = 0; k < used; ++k) {
      bundles[k] = memory.data() + k * room;
      if (forward) std::fill(bundles[k] + pass.end_live, bundles[k] + length, Complex{0, 0});
    }
    each_piece(forward, [](const float* pairs, std::size_t count, Bundles::Vector* parts) {
      Bundles::split_pairs(pairs, count, parts);
    });
    for (std::size_t k = 0; k < used; ++k)
      bundles[k] = plan->exec(bundles[k], bundles[k] + length, 1.0F, forward);
    each_piece(!forward, [](float* pairs, std::size_t count, const Bundles::Vector* parts) {
      Bundles::join_pairs(parts, count, pairs);
    });
  }
}

}  // namespace

void CALOTYPE_DUCC_ENTRY(const DuccPass& pass) {
  using enum DuccPass::Kind;
  if (pass.kind == columns_forward || pass.kind == columns_inverse) {
    along_columns(pass, pass.kind == columns_forward);
  } else {
    along_rows(pass, pass.kind == rows_forward);
  }
}
