# A small static OpenCV with the codecs that it bundles, built once into the cache: Calotype::OpenCV.
# A distribution's build loads over a hundred shared libraries at each start, and would tie the
# program to the machine that built it.

set(opencv_version 4.14.0.94)
set(opencv_settings
  -DBUILD_LIST=core,imgproc,imgcodecs -DBUILD_SHARED_LIBS=OFF -DCMAKE_BUILD_TYPE=Release
  -DOPENCV_LIB_INSTALL_PATH=lib -DOPENCV_3P_LIB_INSTALL_PATH=lib -DOPENCV_INCLUDE_INSTALL_PATH=include
  # Speed matters in the codecs, which are C. OpenCV's own code only unpacks and draws, so it is
  # built for the least compile time. Our error handlers throw through the codecs.
  -DCMAKE_C_FLAGS=-fexceptions "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG"
  "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG" -DCPU_DISPATCH= -DCV_ENABLE_INTRINSICS=OFF -DCV_TRACE=OFF
  -DWITH_ZLIB_NG=ON -DBUILD_PNG=ON -DBUILD_JPEG=ON -DBUILD_TIFF=ON -DOPENCV_PYTHON_SKIP_DETECTION=ON)
foreach(part IN ITEMS TESTS PERF_TESTS EXAMPLES DOCS JAVA opencv_apps)
  list(APPEND opencv_settings -DBUILD_${part}=OFF)
endforeach()
foreach(feature IN ITEMS
    1394 ADE AVIF CAROTENE EIGEN FFMPEG FLATBUFFERS GSTREAMER GTK IMGCODEC_GIF IMGCODEC_HDR
    IMGCODEC_PFM IMGCODEC_PXM IMGCODEC_SUNRASTER IPP ITT JASPER KLEIDICV LAPACK OBSENSOR OPENCL
    OPENEXR OPENJPEG PROTOBUF PTHREADS_PF V4L VA VA_INTEL VTK WEBP)
  list(APPEND opencv_settings -DWITH_${feature}=OFF)
endforeach()

function(calotype_build_opencv scratch)
  calotype_unpack_package(${scratch}/source REQUIREMENT opencv-python-headless==${opencv_version}
    SHA256 4afa2ea1214453648be88259f035712454faa9039b686de7753569ba8eec1577
    PIP_ARGS --no-binary=opencv-python-headless CONSTRAINTS "scikit-build<0.19")
  set(source ${scratch}/source/opencv_python_headless-${opencv_version}/opencv)
  calotype_build_dependency(OpenCV ${source} ${scratch} ${opencv_settings})

  # OpenCV installs the codecs' libraries without their headers, which host/io needs too.
  foreach(tree IN ITEMS ${source}/3rdparty ${scratch}/build/3rdparty)
    file(GLOB headers ${tree}/libpng/png*.h ${tree}/libtiff/tiff*.h
      ${tree}/zlib-ng/zlib.h ${tree}/zlib-ng/zconf.h ${tree}/zlib-ng/zlib_name_mangling.h
      ${tree}/libjpeg-turbo/j*.h ${tree}/libjpeg-turbo/src/j*.h)
    file(COPY ${headers} DESTINATION ${scratch}/install/include)
  endforeach()
endfunction()

calotype_cached_build(opencv opencv-${opencv_version}
  "${opencv_settings} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" calotype_build_opencv)

add_library(Calotype::OpenCV INTERFACE IMPORTED)
target_include_directories(Calotype::OpenCV INTERFACE ${opencv}/include)
foreach(library IN ITEMS opencv_imgcodecs opencv_imgproc opencv_core libtiff libpng libjpeg-turbo z)
  target_link_libraries(Calotype::OpenCV INTERFACE ${opencv}/lib/lib${library}.a)
endforeach()
target_link_libraries(Calotype::OpenCV INTERFACE pthread dl)
