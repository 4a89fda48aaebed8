#!/usr/bin/env bash
# clang-format and clang-tidy on all C++ and CUDA, or on the files given. Needs a built tree in build/.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($#)); then
  files=("$@")
else
  mapfile -t files < <(find cuda examples generators host runtime tests -type f 2>/dev/null |
    grep -E '\.(c|h|cpp|hpp|cu|cuh)$' | sort)
fi
clang-format --dry-run --Werror "${files[@]}"

nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=\(\/.*\)/\1/p' build/CMakeCache.txt)
opencv=$(grep -om1 '/[^ "]*/opencv-[^ "]*/include' build/compile_commands.json)
export nvcc opencv

tidy() {
  if [[ $1 == *.cu ]]; then
    [[ -n $nvcc ]] || return 0
    # The build's commands are nvcc's, which clang cannot read.
    local toolkit=${nvcc%/bin/nvcc}
    clang-tidy --quiet "$1" -- -x cuda --cuda-host-only --cuda-path="$toolkit" -nocudalib \
      -Wno-unknown-cuda-version -std=c++20 -isystem "$toolkit/include/cccl" -I. -Ihost/include \
      -Ibuild/include -DFMT_HEADER_ONLY -DCALOTYPE_HAS_CUDA=1
  elif [[ $1 == examples/* || $1 == tests/package/* ]]; then
    # Apps of their own, which the build does not compile.
    local standard=c++20
    [[ $1 == *.c ]] && standard=c11
    clang-tidy --quiet "$1" -- -std=$standard -Ihost/include -isystem build/include \
      -isystem build/include/calotype/kernels -isystem "$opencv"
  elif [[ -n $nvcc || $1 != runtime/cuda/* ]]; then
    clang-tidy --quiet -p build --extra-arg=-Wno-ignored-gch --removed-arg=-fno-gnu-unique "$1"
  fi 2>&1 | grep -v 'warnings\? generated'
  return "${PIPESTATUS[0]}"
}
export -f tidy

printf '%s\n' "${files[@]}" | grep -E '\.(c|cpp|cu)$' |
  xargs --max-procs "$(nproc)" -I{} bash -c 'tidy "$1"' _ {}
echo "lint: ${#files[@]} files are clean"
