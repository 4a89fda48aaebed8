calotype_add_library(io
  SOURCES byte_sink.cpp deflater.cpp image.cpp input_file.cpp npy.cpp output_files.cpp
          picture.cpp position_list.cpp sheet.cpp table_columns.cpp table_text.cpp text_input.cpp
          text_output.cpp
          clean/cube.cpp clean/cube_writer.cpp clean/observation.cpp clean/picture.cpp
          clean/sky_beam.cpp clean/tables.cpp
          convolve/few_counts.cpp convolve/grid.cpp convolve/model_file.cpp convolve/noise_model.cpp convolve/pictures.cpp
          convolve/read_exposure.cpp convolve/stamp_list.cpp convolve/write_exposure.cpp
          decoders/bmp.cpp decoders/jpeg.cpp decoders/png.cpp decoders/pnm.cpp decoders/tiff.cpp
          dic/field_tables.cpp dic/gauge_history.cpp dic/pictures.cpp dic/point_table.cpp
          dic/read_field.cpp
          dic/track_pictures.cpp dic/track_report.cpp
          edges/pictures.cpp edges/read.cpp edges/write.cpp
          fits/encoding.cpp fits/file.cpp fits/hdu.cpp fits/header.cpp fits/wcs.cpp fits/writer.cpp
          lines/cursors.cpp lines/image_size.cpp lines/model_builder.cpp lines/pictures.cpp
          lines/read_colmap.cpp lines/read_model.cpp lines/read_nvm_and_bundler.cpp
          lines/read_openmvg.cpp lines/segment_files.cpp lines/write_colmap.cpp lines/write_lines.cpp
  LINKS calotype Calotype::Cfitsio Calotype::OpenCV
  USES nlohmann_json::nlohmann_json)
# Swapping bytes in vectors needs the baseline profile's shuffle.
set_source_files_properties(fits/encoding.cpp PROPERTIES COMPILE_OPTIONS "${CALOTYPE_FLAGS_generic}")
