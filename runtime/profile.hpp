#pragma once

#include <array>
#include <string_view>

namespace calotype {

/// The instruction sets that kernels are built and tuned for.
enum class Profile { generic, avx2, avx512, cuda };

inline constexpr std::array<std::string_view, 4> profile_names{"generic", "avx2", "avx512", "cuda"};

constexpr std::string_view name_of(Profile profile) {
  return profile_names[static_cast<int>(profile)];
}

/// The widest profile that this processor can run.
Profile best_cpu_profile();

/// The best profile, unless the environment's CALOTYPE_CPU_PROFILE names a narrower one.
Profile chosen_cpu_profile();

#ifdef CALOTYPE_TWIN_PROFILE
/// In a twin's source, which is compiled once per profile: the profile of this compilation.
inline constexpr Profile twin_profile = Profile::CALOTYPE_TWIN_PROFILE;
#endif

}  // namespace calotype

/// The address of `function<profile, ...>`, a template that a twin's source instantiates for
/// `twin_profile` alone.
#ifdef __x86_64__
#define CALOTYPE_TWIN(profile, function, ...)                              \
  ((profile) == ::calotype::Profile::avx512                                \
       ? &function<::calotype::Profile::avx512 __VA_OPT__(, ) __VA_ARGS__> \
   : (profile) == ::calotype::Profile::avx2                                \
       ? &function<::calotype::Profile::avx2 __VA_OPT__(, ) __VA_ARGS__>   \
       : &function<::calotype::Profile::generic __VA_OPT__(, ) __VA_ARGS__>)
#else
#define CALOTYPE_TWIN(profile, function, ...) \
  (&function<::calotype::Profile::generic __VA_OPT__(, ) __VA_ARGS__>)
#endif
