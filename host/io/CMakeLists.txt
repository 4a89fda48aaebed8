calotype_add_library(io
  SOURCES image.cpp input_file.cpp npy.cpp output_files.cpp picture.cpp text_input.cpp
          text_output.cpp
          decoders/bmp.cpp decoders/jpeg.cpp decoders/png.cpp decoders/pnm.cpp decoders/tiff.cpp
          edges/pictures.cpp edges/read.cpp edges/write.cpp
  LINKS calotype_runtime Calotype::OpenCV)
