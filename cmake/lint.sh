#!/usr/bin/env bash
# Lints all Python, C++ and CUDA, or the files given. Needs a built tree in build/.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($#)); then
  all=("$@")
else
  mapfile -t all < <(find cuda examples generators host runtime tests tools -type f 2>/dev/null |
    grep -E '\.(c|h|cpp|hpp|cu|cuh|py|pyi)$' | sort)
fi
python=() files=()
for file in "${all[@]}"; do
  if [[ $file =~ \.pyi?$ ]]; then python+=("$file"); else files+=("$file"); fi
done

if ((${#python[@]})); then
  ruff check --quiet --force-exclude "${python[@]}"
  ruff format --quiet --force-exclude --diff "${python[@]}"
  mypy --no-error-summary  # On the source that pyproject.toml names.
fi
if ((${#files[@]})); then clang-format --dry-run --Werror "${files[@]}"; fi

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
  elif [[ $1 == host/python/* && ! -d build/python ]]; then
    return 0
  elif [[ -n $nvcc || $1 != runtime/cuda/* ]]; then
    clang-tidy --quiet -p build --extra-arg=-Wno-ignored-gch --removed-arg=-fno-gnu-unique "$1"
  fi 2>&1 | grep -v 'warnings\? generated'
  return "${PIPESTATUS[0]}"
}
export -f tidy

printf '%s\n' "${files[@]}" | sed -nE '/\.(c|cpp|cu)$/p' |
  xargs --max-procs "$(nproc)" -I{} bash -c 'tidy "$1"' _ {}
echo "lint: ${#all[@]} files are clean"
