#include "host/cli/convolve/kernel_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/common/text_lists.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr auto wrong_call = Error::Kind::invalid_option;

/// The odd side that reaches this far from the centre.
int side_for(double reach) {
  if (2 * std::ceil(reach) + 1 > KernelModel::max_side) {
    fail(wrong_call,
         "so wide a Gaussian needs a kernel of more than {} taps a side; cut it off with "
         "--kernel-size",
         KernelModel::max_side);
  }
  return 2 * static_cast<int>(std::ceil(reach)) + 1;
}

}  // namespace

void KernelOptions::declare_files(Parser& parser) {
  parser.add_text("kernel", "FITS", file_,
                  "a kernel model, such as a result of subtract, or an image of a fixed kernel");
}

void KernelOptions::describe(std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{"gaussians", gaussians_, "sigma or sigma:sigma:degrees items, such as 2,0.5:4:45",
        "a basis of Gaussians, instead of --kernel"},
       {"alard_lupton", alard_lupton_, "sigma:degree pairs, such as 0.7:4,1.5:2,3:2",
        "a basis of Gaussians times monomials, instead of --kernel"},
       {"kernel_size",
        size_,
        {1, KernelModel::max_side},
        "the side of such a basis; unset: it reaches 4 sigma, or 3.3 for Alard-Lupton"},
       {"coefficients", coefficients_, "a comma list",
        "for each basis in turn, its 1, 3, 6, ... coefficients of 1, x, y, x^2, xy, y^2, ..."},
       {"spatial",
        spatial_,
        {"auto", "polynomial", "chebyshev"},
        "the kind of those terms, or of a file's if it does not say"},
       {"chebyshev_range", box_, "XMIN,XMAX,YMIN,YMAX",
        "the range of Chebyshev terms; unset: each frame's"}});
}

void KernelOptions::check() const {
  if (std::ranges::count(std::array{file_, gaussians_, alard_lupton_}, "") != 2) {
    fail(wrong_call, "name one kernel, with --kernel, --gaussians or --alard-lupton");
  }
  if (!file_.empty() && (size_ || !coefficients_.empty())) {
    fail(wrong_call, "--kernel-size and --coefficients do not go with --kernel, which has its own");
  }
  if (!box_.empty() && spatial_ == Spatial::polynomial) {
    fail(wrong_call, "--chebyshev-range is for Chebyshev terms; polynomials take raw coordinates");
  }
}

std::string KernelOptions::text() const {
  if (!file_.empty()) return file().filename();
  return gaussians_.empty() ? "the Alard-Lupton basis " + alard_lupton_
                            : "the Gaussians " + gaussians_;
}

KernelModel KernelOptions::named_kernel() const {
  const auto gaussians = parse_gaussians(gaussians_);
  const auto modulated = parse_modulated_gaussians(alard_lupton_);
  if (gaussians.empty() && modulated.empty()) fail(wrong_call, "the basis lists no Gaussian");
  double reach = 0;
  for (const auto& shape : gaussians)
    reach = std::max({reach, 4 * shape.sigma_1, 4 * shape.sigma_2});
  for (const auto& shape : modulated) reach = std::max(reach, 3.3 * shape.sigma);
  const int side = size_ ? *size_ : side_for(reach);
  KernelModel model = modulated.empty() ? KernelModel::gaussians(side, side, gaussians)
                                        : KernelModel::alard_lupton(side, modulated);
  if (coefficients_.empty()) return model;

  model.coefficients = parse_numbers(coefficients_, "--coefficients");
  for (int& degree = model.spatial.degree; degree <= SpatialTerms::max_degree; ++degree) {
    if (std::ssize(model.coefficients) == model.bases() * model.spatial.count()) return model;
  }
  fail(wrong_call,
       "--coefficients needs 1, 3, 6, 10, ... numbers for each of the {} bases, not {} in all",
       model.bases(), model.coefficients.size());
}

KernelOptions::Loaded KernelOptions::load() const {
  Loaded model{file_.empty() ? io::StoredModel{named_kernel()} : io::read_kernel_model(file_)};
  SpatialTerms& terms = model.kernel.spatial;
  const bool told = spatial_ != Spatial::automatic || !box_.empty();
  if (!file_.empty() && model.states_terms) {
    if (told && terms.degree > 0) {
      fail(wrong_call, "{} states its own terms, so leave out --spatial and --chebyshev-range",
           file_);
    }
    return model;
  }
  if (spatial_ == Spatial::polynomial || (!told && file_.empty())) return model;

  // For a file that does not say, these are the safer guess: they stay within -1 to 1.
  terms.kind = SpatialTerms::Kind::chebyshev;
  model.box_is_frame = box_.empty();
  if (!told) {
    model.warning = fmt::format(
        "{} has no SPATIAL card, so its terms were taken as Chebyshev's over this frame. "
        "--spatial and --chebyshev-range say otherwise.",
        file_);
  }
  if (box_.empty()) return model;
  const std::vector<double> box = parse_numbers(box_, "--chebyshev-range");
  if (box.size() != 4 || box[0] >= box[1] || box[2] >= box[3]) {
    fail(wrong_call, "--chebyshev-range must be XMIN,XMAX,YMIN,YMAX, each range rising, not '{}'",
         box_);
  }
  terms = {terms.degree, terms.kind, box[0], box[1], box[2], box[3]};
  return model;
}

}  // namespace calotype::cli
