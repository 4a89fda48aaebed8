// An app with a Halide runtime of its own, which Calotype must neither clash with nor call.
#include <calotype/edges.hpp>

#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" {
void* halide_malloc(void* /*user_context*/, std::size_t /*bytes*/) { std::abort(); }
void halide_free(void* /*user_context*/, void* /*block*/) { std::abort(); }
void halide_error(void* /*user_context*/, const char* /*message*/) { std::abort(); }
int halide_do_par_for() { std::abort(); }
int halide_cuda_run() { std::abort(); }
}

int main() try {
  constexpr int side = 40;
  std::vector<float> step(side * side);
  for (int i = 0; i < side * side; ++i) step[i] = i % side < 20 ? 0 : 200;
  const calotype::Edges edges =
      calotype::EdgeDetector(calotype::Context()).run(calotype::View(step.data(), {side, side}));
  const auto edgels = edges.edgels.span<calotype::Edgel>();
  std::printf("%zu edgels at x = %.4g\n", edgels.size(), edgels.front().x);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
