#!/usr/bin/env bash
# Configures Calotype inside another project, with schedules laid over its own, and asks Ninja what
# an edit would rebuild. Compiling it all again would take minutes; with FULL=1 it does that too.
#   subproject.sh SOURCE_DIR WORK_DIR
set -euo pipefail
source=$1 work=$2
configure() { cmake -S "$source/tests/package/subproject" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@"; }

rm -rf "$work" && mkdir -p "$work/mine/generic"
schedule=$work/mine/generic/common_smooth.json
echo '{"format": 1, "knobs": {"rows": 1}}' >"$schedule"
configure -B "$work/build" -DCALOTYPE_SCHEDULES="$work/mine"
outputs=$(ninja -C "$work/build" -t query "$schedule" | grep -o '[^/ ]*/[^/]*\.o$' | sort -u)
[[ $outputs == generic/common_smooth.o ]] || { echo "an edit would regenerate: $outputs" && exit 1; }

if [[ ${FULL:-} ]]; then
  cmake --build "$work/build"
  [[ $("$work/build/app") == "79 edgels at x = 19.5" ]]
  [[ $("$work/build/c_kernel" | xargs) == "1 2 1 2 4 2 1 2 1" ]]
fi

mv "$schedule" "$work/mine/generic/common_smoth.json"
if message=$(cmake --build "$work/build" 2>&1); then exit 1; fi
grep -F 'common_smoth.json' <<<"$message"
mv "$work/mine/generic/common_smoth.json" "$schedule"

if commit=$(git -C "$source" rev-parse HEAD 2>/dev/null); then
  configure -B "$work/fetched" -DREPOSITORY="file://$source" -DTAG="$commit" -DCALOTYPE_CUDA=OFF
  ninja -C "$work/fetched" -t commands app | grep -c edges_suppress
fi
