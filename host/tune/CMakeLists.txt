calotype_add_library(tune
  SOURCES candidates.cpp measure.cpp plot.cpp results.cpp search.cpp statistics.cpp study.cpp tuner.cpp
  LINKS calotype_io calotype_runtime calotype_schedule
  USES Eigen3::Eigen nlohmann_json::nlohmann_json)
# Nothing here touches a pixel, so compile time counts for more than run time.
target_compile_options(calotype_tune PRIVATE $<$<CONFIG:Release>:-O1>)
# A candidate is a shared library, and finds our Halide runtime in the program that loads it.
target_link_options(calotype_tune INTERFACE "LINKER:--export-dynamic-symbol=calotype_halide_*")
