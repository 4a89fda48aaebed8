#include "runtime/fft/fft.hpp"

#include "runtime/fft/ducc_pass.hpp"

namespace calotype {
namespace {

auto pass_for([[maybe_unused]] Profile profile) {
#ifdef __x86_64__
  if (profile == Profile::avx512) return calotype_ducc_avx512;
  if (profile == Profile::avx2) return calotype_ducc_avx2;
#endif
  return calotype_ducc_generic;
}

class CpuFft final : public Fft {
 public:
  CpuFft(Engine& engine, std::int64_t rows, std::int64_t columns)
      : threads_(engine.threads()),
        run_(pass_for(engine.profile())),
        rows_(rows),
        columns_(columns) {}

  void forward(const View& plane, std::int64_t filled_rows, const View& spectrum) override {
    along_rows(DuccPass::Kind::rows_forward, plane, spectrum, 0, filled_rows);
    along_columns(DuccPass::Kind::columns_forward, spectrum, 0, filled_rows);
  }

  void inverse(const View& spectrum, std::int64_t begin, std::int64_t end,
               const View& plane) override {
    along_columns(DuccPass::Kind::columns_inverse, spectrum, begin, end);
    along_rows(DuccPass::Kind::rows_inverse, plane, spectrum, begin, end);
  }

 private:
  /// Whole vectors of lines, and the same at any thread count.
  static constexpr std::int64_t lines_per_task = 64;

  void along_rows(DuccPass::Kind kind, const View& plane, const View& spectrum, std::int64_t first,
                  std::int64_t last) {
    threads_.parallel_ranges(
        last - first, lines_per_task, [&](std::int64_t begin, std::int64_t end) {
          run_({kind, &plane.at<float>(first + begin), &spectrum.at<float>(first + begin),
                static_cast<std::size_t>(end - begin), rows_, columns_});
        });
  }

  void along_columns(DuccPass::Kind kind, const View& spectrum, std::size_t begin_live,
                     std::size_t end_live) {
    threads_.parallel_ranges(
        spectrum.columns(), lines_per_task, [&](std::int64_t begin, std::int64_t end) {
          run_({kind, nullptr, &spectrum.at<float>(0, begin), static_cast<std::size_t>(end - begin),
                rows_, columns_, begin_live, end_live});
        });
  }

  ThreadPool& threads_;
  void (*run_)(const DuccPass&);
  std::size_t rows_;
  std::size_t columns_;
};

}  // namespace

std::unique_ptr<Fft> Fft::make(Engine& engine, std::int64_t rows, std::int64_t columns) {
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (!engine.location().is_host()) return make_gpu_fft(engine, rows, columns);
  }
  return std::make_unique<CpuFft>(engine, rows, columns);
}

std::int64_t Fft::good_size(std::int64_t least, std::int64_t factor) {
  for (std::int64_t count = (least + factor - 1) / factor;; ++count) {
    std::int64_t rest = count;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return count * factor;
  }
}

}  // namespace calotype
