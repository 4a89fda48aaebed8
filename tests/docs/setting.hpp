// What the manual's C++ snippets take for granted. check.py makes each the body of a function.
#pragma once

#include <cstdint>
#include <vector>

#include "calotype/context.hpp"

#include "host/scenes/block_scene.hpp"
#include "host/scenes/radio_field.hpp"
#include "host/scenes/speckles.hpp"
#include "host/scenes/star_field.hpp"
#include "host/scenes/texture.hpp"

struct Setting {
  /// Each snippet must hand over a result.
  template <class... Results>
  void use(const Results&... /*results*/) {
    ++uses;
  }
  void draw(const auto& result) { use(result); }
  calotype::Array photograph_of(const calotype::PosedImage& view) const {
    return block.render(static_cast<int>(&view - model.images.data()));
  }

  int uses = 0;
  calotype::Context context;

  std::int64_t width = 160;
  std::int64_t height = 120;
  calotype::Array image = calotype::scenes::dead_leaves(width, height);
  const std::uint8_t* pixels = image.pointer<std::uint8_t>();
  calotype::View mask = image;

  calotype::scenes::StarField stars = calotype::scenes::star_field({.width = 384, .height = 384});
  calotype::MaskedView science = stars.science.view();
  calotype::MaskedView reference = stars.reference.view();

  calotype::scenes::RadioField sky = calotype::scenes::radio_field(128);
  calotype::View dirty = sky.dirty;
  calotype::View psf = sky.double_psf;

  calotype::Array speckles = calotype::scenes::speckles(width + 1, height);
  calotype::View unloaded = speckles.slice(1, 0, width);
  calotype::View loaded = speckles.slice(1, 1, width + 1);

  calotype::scenes::BlockScene block{{.views = 16, .scale = 0.25}};
  calotype::SfmModel model = block.model();
};
