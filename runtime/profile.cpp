#include "runtime/profile.hpp"

#include <cstdlib>

#include "runtime/fail.hpp"

namespace calotype {

Profile best_cpu_profile() {
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  if (avx2) return avx512 ? Profile::avx512 : Profile::avx2;
#endif
  return Profile::generic;
}

Profile chosen_cpu_profile() {
  const Profile best = best_cpu_profile();
  const char* wanted = std::getenv("CALOTYPE_CPU_PROFILE");
  if (wanted == nullptr || *wanted == '\0') return best;
  for (int index = 0; index <= static_cast<int>(best); ++index) {
    if (profile_names[index] == wanted) return static_cast<Profile>(index);
  }
  fail(Error::Kind::invalid_option,
       "CALOTYPE_CPU_PROFILE is '{}', but this processor runs the profiles from generic to {}",
       wanted, name_of(best));
}

}  // namespace calotype
