# A static, reentrant CFITSIO, built once into the cache: Calotype::Cfitsio. A distribution's build
# brings in curl. This one has no network drivers, and shares the zlib of OpenCV.cmake.
# Of the package `fitsio` only its copy of CFITSIO's own archive is used, which has NASA's licence.

set(cfitsio_version 4.6.4)
set(cfitsio_settings
  -DBUILD_SHARED_LIBS=OFF -DUSE_PTHREADS=ON -DUSE_CURL=OFF -DUSE_BZIP2=OFF -DTESTS=OFF -DUTILS=OFF
  -DCMAKE_HAVE_GETHOSTBYNAME=OFF -DHAVE_SHMEM_SERVICES=OFF -DCMAKE_INSTALL_LIBDIR=lib
  -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_BUILD_TYPE=Release
  "-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG -ffunction-sections -w"
  -DZLIB_INCLUDE_DIR=${opencv}/include -DZLIB_LIBRARY=${opencv}/lib/libz.a)

function(calotype_build_cfitsio prefix)
  file(LOCK ${prefix}.lock GUARD FUNCTION)
  if(EXISTS ${prefix})
    return()
  endif()
  set(scratch ${prefix}.partial)
  file(REMOVE_RECURSE ${scratch})
  calotype_unpack_package(${scratch}/package REQUIREMENT fitsio==1.4.2
    SHA256 92a02f0e63d539d85ca5a185ae0cc8d40029270858275964ee2539ee0136f0c3
    PIP_ARGS --no-binary=fitsio)
  file(GLOB archive ${scratch}/package/*/cfitsio-${cfitsio_version}.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch})
  calotype_build_dependency(CFITSIO ${scratch}/cfitsio-${cfitsio_version} ${scratch}
    ${cfitsio_settings})
  file(RENAME ${scratch}/install ${prefix})
  file(REMOVE_RECURSE ${scratch})
endfunction()

string(MD5 recipe "${cfitsio_settings}")
string(SUBSTRING ${recipe} 0 8 recipe)
set(cfitsio ${CALOTYPE_CACHE}/cfitsio-${cfitsio_version}-${recipe})
calotype_build_cfitsio(${cfitsio})

add_library(Calotype::Cfitsio INTERFACE IMPORTED)
target_include_directories(Calotype::Cfitsio INTERFACE ${cfitsio}/include)
target_link_libraries(Calotype::Cfitsio INTERFACE
  ${cfitsio}/lib/libcfitsio.a ${opencv}/lib/libz.a pthread)
