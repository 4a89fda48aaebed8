set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# All of the program but main(), so that the tests and other front ends can link it.
calotype_add_library(cli
  SOURCES bench.cpp commands.cpp demo.cpp devices.cpp program.cpp tune.cpp
          clean/benchmark.cpp clean/tuning.cpp clean/workloads.cpp
          clean/command.cpp clean/demonstration.cpp clean/jobs.cpp clean/plane_store.cpp
          clean/results.cpp
          common/batch.cpp common/batch_report.cpp common/benchmark.cpp common/command.cpp
          common/demonstration.cpp
          common/interruption.cpp common/items.cpp common/json.cpp
          common/natural_order.cpp common/parser.cpp
          common/pipeline_command.cpp common/progress_bar.cpp common/scoreboard.cpp
          common/parcel.cpp common/team.cpp common/tuning_output.cpp common/workload.cpp
          convolve/benchmark.cpp convolve/convolve_command.cpp convolve/demonstration.cpp
          convolve/fits_outputs.cpp convolve/frame_options.cpp convolve/kernel_options.cpp
          convolve/subtract_command.cpp convolve/tuning.cpp
          convolve/workloads.cpp
          dic/dic_command.cpp dic/instruments.cpp dic/records.cpp dic/region_options.cpp dic/series.cpp
          dic/series_solver.cpp dic/shapes.cpp dic/strain_command.cpp
          dic/benchmark.cpp dic/demonstration.cpp dic/measures.cpp dic/track_command.cpp
          dic/track_series.cpp dic/tuning.cpp dic/workloads.cpp
          edges/benchmark.cpp edges/command.cpp edges/demonstration.cpp edges/frames.cpp
          edges/measures.cpp edges/outputs.cpp edges/tuning.cpp
          lines/image_files.cpp lines/lines_command.cpp lines/segment_cache.cpp
          lines/segments_command.cpp lines/survey.cpp
          lines/benchmark.cpp lines/demonstration.cpp lines/measures.cpp lines/tuning.cpp
          lines/workloads.cpp
  LINKS calotype calotype_io calotype_scenes calotype_tune Boost::program_options
  USES nlohmann_json::nlohmann_json)
# Nothing here touches a pixel, so compile time counts for more than run time.
target_compile_options(calotype_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(calotype_program main.cpp)
set_target_properties(calotype_program PROPERTIES OUTPUT_NAME calotype)
target_link_libraries(calotype_program PRIVATE calotype_cli calotype_internal)
# One file that needs only the C library.
target_link_options(calotype_program PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
if(CALOTYPE_INSTALL)
  install(TARGETS calotype_program)
endif()

option(CALOTYPE_MPI "Build calotype-mpi if MPI is found" ON)
if(CALOTYPE_MPI AND NOT SKBUILD)  # A wheel must not depend on its builder's MPI.
  set(MPI_CXX_SKIP_MPICXX ON)  # Only the C API is used.
  find_package(MPI 3 COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    add_executable(calotype_mpi mpi/main.cpp mpi/world.cpp)
    # A cluster's MPI seldom lies where the loader looks.
    set_target_properties(calotype_mpi PROPERTIES
      OUTPUT_NAME calotype-mpi INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    target_link_libraries(calotype_mpi PRIVATE calotype_cli calotype_internal MPI::MPI_CXX)
    target_link_options(calotype_mpi PRIVATE
      -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
    if(CALOTYPE_INSTALL)
      install(TARGETS calotype_mpi)
    endif()
  endif()
endif()
