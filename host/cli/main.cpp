#include "host/cli/program.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only if a message itself cannot be made.
int main(int count, char** words) {
  calotype::cli::Team alone;
  return calotype::cli::run_program({words + 1, words + count}, alone);
}
