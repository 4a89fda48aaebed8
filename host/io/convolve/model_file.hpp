// Kernel models and fits, as FITS extensions. docs/file-formats.md describes them.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "calotype/kernel_model.hpp"
#include "calotype/subtract.hpp"

#include "host/io/fits/writer.hpp"

namespace calotype::io {

struct StoredModel {
  KernelModel kernel = {};
  /// False if the kernel varies and the file does not say with which terms.
  bool states_terms = true;
  SpatialTerms background_terms = {};
  std::vector<double> background = {};  ///< Empty if the file has none.
};

/// From the extensions BASIS and COEFF, or else a plain image, which is a fixed kernel.
StoredModel read_kernel_model(const std::filesystem::path& path);

/// Adds the model's background to a packed f32 image on the host.
void add_background(const MaskedImage& frame, const StoredModel& model, ThreadPool& threads);

/// BASIS and COEFF.
void write_kernel_model(fits::Writer& writer, const KernelModel& model);
/// Those, BACKGROUND and the table STAMPS.
void write_kernel_fit(fits::Writer& writer, const KernelFit& fit);
/// Adds the cards that say which frame was convolved, and the flux ratio at a position.
void describe_fit(fits::Header& header, const KernelFit& fit, double x, double y);

/// "used", "spare", "rejected_flux" or "rejected_residual".
std::string_view name_of(Stamp::Status status);

}  // namespace calotype::io
