#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/clean/certificate.hpp"
#include "host/clean/responses.hpp"
#include "host/clean/search.hpp"

namespace calotype::clean {

/// All that derives from the PSFs of the channels that are cleaned together.
struct Instrument {
  std::vector<Psf> psfs;
  double beam;  ///< In pixels.
  bool by_chi_square;
  std::shared_ptr<const ScaleBank> bank;
  std::optional<Responses> responses = {};
  std::optional<Certificate> certificate = {};
  std::vector<std::string> warnings = {};
};

/// What an automatic mask carries from one minor cycle to the next.
struct AutomaticMask {
  UsedPoints points;
  bool is_closed = false;  ///< Its level has been reached, so only its points are searched.
};

struct Problem {
  /// For each channel, on the device. A start model may be left out.
  std::vector<Array> dirty;
  std::vector<Array> models;
  /// The models' response has been subtracted already, as in a minor cycle.
  bool dirty_is_residual = false;
  Array mask = {};
  View noise = {};
};

/// A result for each channel, on the device, without beam and restored image.
std::vector<Cleaned> deconvolve(Stages& stages, const CleanOptions& options, Instrument& instrument,
                                const Problem& problem, AutomaticMask& automatic_mask,
                                const Progress& progress);

}  // namespace calotype::clean
