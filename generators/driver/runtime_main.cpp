// Writes the object of Halide's runtime that all generated kernels share.
#include <Halide.h>

#include <iostream>

#include "generators/driver/object_code.hpp"
#include "generators/driver/target.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: calotype_generate_runtime OBJECT");
  // Without Halide's CUDA module: runtime/halide_hooks.cpp takes its place.
  Halide::compile_standalone_runtime(argv[1], calotype::target_of(calotype::Profile::generic));
  calotype::isolate_halide_symbols(argv[1]);
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
