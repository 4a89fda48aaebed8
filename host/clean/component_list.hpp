#pragma once

#include <cstdint>
#include <vector>

#include "calotype/clean.hpp"

#include "host/clean/scales.hpp"

namespace calotype::clean {

/// The iterations of a run, in order. Any first part of it is a state that the run can go back to.
struct ComponentList {
  struct Place {
    std::int32_t scale;
    std::int32_t y;
    std::int32_t x;

    auto operator<=>(const Place&) const = default;
  };

  int channels = 1;
  std::vector<Place> places = {};
  std::vector<float> peaks = {};
  std::vector<float> fluxes = {};  ///< [iteration][channel]

  std::int64_t size() const { return std::ssize(places); }
  void truncate(std::int64_t count);
  /// One channel's components from iteration `begin` on, with repeats added up.
  std::vector<Component> merged(int channel, std::int64_t begin = 0) const;
};

/// A model image, to which components are added.
class Model {
 public:
  /// `start` may be left out.
  Model(Stages& stages, const ScaleBank& bank, const View& start);

  void add(const std::vector<Component>& components);
  View view() const { return window(tiles_, {}, bank_->image()); }

 private:
  Stages* stages_;
  const ScaleBank* bank_;
  Array tiles_;
};

}  // namespace calotype::clean
