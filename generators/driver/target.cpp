#include "generators/driver/target.hpp"

#include <algorithm>
#include <stdexcept>

namespace calotype {

using Halide::Target;

Profile parse_profile(std::string_view name) {
  const auto* const found = std::ranges::find(profile_names, name);
  if (found == profile_names.end()) throw std::runtime_error("no profile " + std::string(name));
  return static_cast<Profile>(found - profile_names.begin());
}

Target target_of(Profile profile) {
  const Target host = Halide::get_host_target();
  Target target(host.os, host.arch, host.bits, {Target::UserContext});
  if (host.arch == Target::X86) target.set_feature(Target::SSE41);
  if (profile == Profile::avx2 || profile == Profile::avx512) {
    target.set_features({Target::AVX, Target::AVX2, Target::FMA, Target::F16C});
  }
  if (profile == Profile::avx512) target.set_features({Target::AVX512, Target::AVX512_Skylake});
  static_assert(ptx_compute_capability == 75);
  if (profile == Profile::cuda) target.set_features({Target::CUDA, Target::CUDACapability75});
  return target;
}

}  // namespace calotype
