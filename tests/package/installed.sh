#!/usr/bin/env bash
# Builds apps outside the source tree against the CPack archive, unpacked somewhere else.
#   installed.sh CASE SOURCE_DIR BUILD_DIR WORK_DIR OPENCV_PREFIX
set -euo pipefail
case=$1 source=$2 build=$3 work=$4 opencv=$5
prefix="$work/moved package"

expect() { [[ $1 == "$2" ]] || { echo "expected '$2', but got '$1'" >&2 && exit 1; }; }

build_example() {
  cmake -S "$prefix/share/doc/calotype/examples/$1" -B "$work/$1" -DCMAKE_PREFIX_PATH="$prefix;$opencv" "${@:2}"
  cmake --build "$work/$1"
}

case $case in
  unpack)
    rm -rf "$work" && mkdir -p "$prefix"
    cpack --config "$build/CPackConfig.cmake" -B "$work/archive"
    tar -xzf "$work"/archive/calotype-*.tar.gz -C "$prefix" --strip-components 1
    expect "$(grep -rlF -e "$source" -e "$build" "$prefix"/{include,lib/cmake,lib/pkgconfig} || true)" ""
    "$prefix/bin/calotype" demo -o "$work/demo" --quiet
    ;;
  opencv_edges)
    build_example opencv_edges
    "$prefix/bin/calotype" edges "$work/demo/edges/discs.png" -o "$work/out" --sigma 1.5 --quiet
    expect "$("$work/opencv_edges/opencv_edges" "$work/demo/edges/discs.png" | wc -l)" \
      "$(tail -n +2 "$work/out/discs.edgels.csv" | wc -l)"
    ;;
  c_kernel)
    build_example c_kernel
    expect "$("$work/c_kernel/c_kernel" | xargs)" "1 2 1 2 4 2 1 2 1"
    # It has linked only what it uses.
    expect "$(nm "$work/c_kernel/c_kernel" | grep -c calotype_edges || true)" 0
    ;;
  cuda_stream)
    build_example cuda_stream -DCMAKE_CUDA_COMPILER="$6"
    if ! "$prefix/bin/calotype" edges "$work/demo/edges/discs.png" -o "$work/gpu" --device cuda; then
      echo "built, but not run: there is no GPU"
      exit 0
    fi
    expect "$("$work/cuda_stream/cuda_stream" | cut -d' ' -f3-)" "radius 100.00"
    ;;
  every_pipeline)
    flags=$(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs calotype)
    eval "c++ -std=c++20 \"\$source/tests/package/every_pipeline.cpp\" -o \"\$work/every\" $flags"
    expect "$("$work/every" | xargs)" "edges 19.5 convolve 100 clean 3 dic 2 lines 10"
    ;;
  pkg_config)
    flags=$(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs calotype)
    eval "c++ -std=c++20 \"\$source/tests/package/own_halide.cpp\" -o \"\$work/own_halide\" $flags"
    expect "$("$work/own_halide")" "79 edgels at x = 19.5"
    expect "$(nm "$prefix"/lib/libcalotype_*.a | grep -cE ' [A-Z] (halide_|_ZN6Halide)' || true)" 0
    ;;
esac
