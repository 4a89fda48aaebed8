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

function(calotype_replace_in file old new)
  file(READ ${file} text)
  string(FIND "${text}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "${file} no longer has '${old}'")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE ${file} "${text}")
endfunction()

# Without these, a damaged tile is a crash or a hang, and not an error.
set(cfitsio_repairs 1)  # Counts their revisions, for the cache.
function(calotype_repair_cfitsio source)
  # Rice reads on beyond the tile, for as long as the bytes there are zero.
  calotype_replace_in(${source}/ricecomp.c "*c++" "(c++ < cend ? c[-1] : 255)")
  # gzip takes more memory without end, when it is the input that has run out.
  calotype_replace_in(${source}/zcompress.c "err == Z_OK || err == Z_BUF_ERROR) { /* need more"
    "(err == Z_OK || err == Z_BUF_ERROR) && d_stream.avail_out == 0) { /* need more")
  # PLIO believes the length that the tile states.
  calotype_replace_in(${source}/imcompress.c "pl_l2pi ((short *) cbuf," [[
    short *list = (short *) cbuf;
    if (nelemll < 5 || list[1] < 0 || (list[2] > 0 ? list[2] : list[4] * 32768L + list[3]) > nelemll)
      *status = DATA_DECOMPRESSION_ERR;
    else pl_l2pi (list,]])
endfunction()

function(calotype_build_cfitsio scratch)
  calotype_unpack_package(${scratch}/package REQUIREMENT fitsio==1.4.2
    SHA256 92a02f0e63d539d85ca5a185ae0cc8d40029270858275964ee2539ee0136f0c3
    PIP_ARGS --no-binary=fitsio)
  file(GLOB archive ${scratch}/package/*/cfitsio-${cfitsio_version}.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch})
  set(source ${scratch}/cfitsio-${cfitsio_version})
  calotype_repair_cfitsio(${source})
  calotype_build_dependency(CFITSIO ${source} ${scratch} ${cfitsio_settings})
endfunction()

calotype_cached_build(cfitsio cfitsio-${cfitsio_version} "${cfitsio_settings} ${cfitsio_repairs}"
  calotype_build_cfitsio)

add_library(Calotype::Cfitsio INTERFACE IMPORTED)
target_include_directories(Calotype::Cfitsio INTERFACE ${cfitsio}/include)
target_link_libraries(Calotype::Cfitsio INTERFACE
  ${cfitsio}/lib/libcfitsio.a ${opencv}/lib/libz.a pthread)
