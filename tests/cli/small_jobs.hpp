// A small job for each command that writes files.
#pragma once

#include <cmath>
#include <map>

#include "host/cli/convolve/workloads.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/lines/write_colmap.hpp"
#include "host/io/picture.hpp"
#include "host/scenes/block_scene.hpp"
#include "host/scenes/speckles.hpp"
#include "host/scenes/star_field.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/fits_files.hpp"

namespace calotype {

class SmallJobs : public Program {
 protected:
  using Files = std::map<std::string, std::string>;

  /// Makes the inputs, and gives the words of the call. Its results go to the folder "out".
  std::string job(const std::string& command) const {
    if (command == "convolve" || command == "subtract") {
      write_star_fields();
      return command == "subtract" ? "subtract sky template.fits -o out/"
                                   : "convolve sky --gaussians 2 -o out/";
    }
    if (command == "clean") {
      write_cube(7);
      return "clean cube.fits --psf psf.fits -o out/c --threshold 0.01";
    }
    if (command == "lines") {
      write_views();
      return "lines --model model --segments given -o out";
    }
    write_speckles(5);
    const std::string series = " ref.png in --reference previous";
    const std::string dic = "dic" + series + " --subset 21 --roi 28,28,68,68";
    if (command == "dic") return dic + " -o out";
    if (command == "track") return "track" + series + " --rectangle 20,20,75,75 -o out";
    if (command != "strain") return command + " in -o out";
    report(dic + " -o fields");
    return "strain fields --window 3 --gauge 30,30,60,60 -o out";
  }

  /// The content of each file in "out", hidden ones too.
  Files results() const {
    Files files;
    for (const std::string& name : folder.list("out")) {
      files[name] = std::filesystem::is_directory(folder / ("out/" + name))
                        ? "a folder"
                        : folder.read("out/" + name);
    }
    return files;
  }

  Files take_results() const {
    Files files = results();
    std::filesystem::remove_all(folder / "out");
    return files;
  }

  /// Frame N has moved by 0.3 N.
  void write_speckles(int frames) const {
    io::OutputSet files;
    for (int frame = 0; frame <= frames; ++frame) {
      const scenes::Motion motion = [frame](Point2) { return Point2{0.3 * frame, 0}; };
      io::write_png(files.add(folder / (frame == 0 ? "ref.png" : fmt::format("in/f{}.png", frame))),
                    scenes::speckles(96, 96, {}, scenes::origin_under(motion)));
    }
    files.commit();
  }

  /// Plane 1 has no source, and each other a brighter one than the last.
  void write_cube(int planes) const {
    constexpr int side = 48;
    const auto add_blob = [](std::vector<float>& pixels, int x0, float flux) {
      for (int at = 0; at < side * side; ++at) {
        const int x = at % side - x0;
        const int y = at / side - side / 2;
        pixels.push_back(flux * std::exp2(-0.25F * (x * x + y * y)));
      }
    };
    std::vector<float> psf;
    add_blob(psf, side / 2, 1);
    std::vector<float> cube;
    for (int plane = 0; plane < planes; ++plane) {
      add_blob(cube, 10 + plane % 20, plane == 1 ? 0 : 1 + plane);
    }
    const std::string grid = "CTYPE1='RA---SIN'|CTYPE2='DEC--SIN'|CDELT1=-1E-4|CDELT2=1E-4|";
    folder.write("psf.fits", test::primary_image(side, psf, grid));
    folder.write("cube.fits",
                 test::raw_hdu(fmt::format("SIMPLE=T|BITPIX=-32|NAXIS=3|NAXIS1={0}|NAXIS2={0}|"
                                           "NAXIS3={1}|CTYPE3='FREQ'|{2}",
                                           side, planes, grid),
                               test::big_endian(cube)));
  }

 private:
  void write_star_fields() const {
    for (int frame = 0; frame < 3; ++frame) {
      const scenes::StarField field = scenes::star_field(
          {.width = 320, .height = 320, .pixels_per_star = 900, .science_sky = 300.0 + frame});
      cli::write_frame(folder / fmt::format("sky/s{}.fits", frame), field.science);
      if (frame == 0) cli::write_frame(folder / "template.fits", field.reference);
    }
  }

  void write_views() const {
    const scenes::BlockScene blocks({.scale = 0.5});
    SfmModel model = blocks.model();
    model.images.resize(8);
    model.points.clear();
    io::OutputSet files;
    io::write_colmap_text(files, folder / "model", model);
    for (int view = 0; view < std::ssize(model.images); ++view) {
      io::write_segments(files.add(folder / ("given/" + model.images[view].name + ".txt")),
                         blocks.true_segments(view));
    }
    files.commit();
  }
};

}  // namespace calotype
