#include "host/io/convolve/model_file.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "host/io/fits/file.hpp"

namespace calotype::io {
namespace {

/// Raised only for a change that older programs would misread. Every earlier format must open.
constexpr std::int64_t model_format = 1;

constexpr std::array box_cards{
    std::pair{"XMIN", &SpatialTerms::x_min}, std::pair{"XMAX", &SpatialTerms::x_max},
    std::pair{"YMIN", &SpatialTerms::y_min}, std::pair{"YMAX", &SpatialTerms::y_max}};

/// The failures below give the cause alone; read_kernel_model adds the file's name.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  fail(Error::Kind::invalid_input, cause, std::forward<Args>(args)...);
}

SpatialTerms terms_in(const fits::Header& header, std::int64_t count) {
  SpatialTerms terms{SpatialTerms::degree_for(static_cast<int>(count))};
  const std::string kind = header.text("SPATIAL").value_or("POLYNOMIAL");
  if (fits::matches(kind, "POLYNOMIAL polynomial")) return terms;
  if (!fits::matches(kind, "CHEBYSHEV chebyshev")) {
    refuse("SPATIAL must be POLYNOMIAL or CHEBYSHEV, not '{}'", kind);
  }
  terms.kind = SpatialTerms::Kind::chebyshev;
  for (const auto& [keyword, member] : box_cards) {
    if (!header.number(keyword)) refuse("Chebyshev terms need a number in the card {}", keyword);
    terms.*member = *header.number(keyword);
  }
  return terms;
}

std::optional<int> centre_in(const fits::Header& header, const char* keyword) {
  if (!header.has(keyword)) return {};
  const std::optional<std::int64_t> tap = header.integer(keyword);
  if (!tap || *tap < 0 || *tap >= KernelModel::max_side) refuse("{} is not a tap's index", keyword);
  return static_cast<int>(*tap);
}

StoredModel model_in(const fits::File& file) {
  const fits::Hdu* named = file.find("BASIS");
  const fits::Hdu* weights = file.find("COEFF");
  if ((named == nullptr) != (weights == nullptr)) refuse("a model needs both BASIS and COEFF");
  const fits::Hdu& basis = named != nullptr ? *named : file.image();
  if (!basis.is_image() || (weights != nullptr && !weights->is_image())) {
    refuse("BASIS and COEFF must be images");
  }
  if (const auto format = basis.header.integer("MODELFMT"); format > model_format) {
    refuse("the model has format {}, which needs a newer Calotype", *format);
  }
  if (std::max(basis.width(), basis.height()) > KernelModel::max_side) {
    refuse("an image of {} x {} is no kernel: a side may be {} at most", basis.width(),
           basis.height(), KernelModel::max_side);
  }

  StoredModel model{{.width = static_cast<int>(basis.width()),
                     .height = static_cast<int>(basis.height()),
                     .basis = file.read_values(basis),
                     .coefficients = {1},
                     .centre_x = centre_in(basis.header, "CENTERX"),
                     .centre_y = centre_in(basis.header, "CENTERY")}};
  if (weights != nullptr) {
    const bool is_list = weights->axes.size() == 1 && weights->width() == basis.planes();
    model.kernel.coefficients = file.read_values(*weights);
    model.kernel.spatial = terms_in(weights->header, is_list ? 1 : weights->width());
    model.states_terms = weights->header.has("SPATIAL") || model.kernel.spatial.degree == 0;
  } else if (basis.planes() > 1) {
    refuse("a cube of {} kernels needs the extensions BASIS and COEFF", basis.planes());
  }
  model.kernel.check();

  // Other programs have images of that name, without SPATIAL.
  if (const fits::Hdu* sky = file.find("BACKGROUND");
      sky != nullptr && sky->header.has("SPATIAL")) {
    model.background = file.read_values(*sky);
    model.background_terms = terms_in(sky->header, std::ssize(model.background));
  }
  return model;
}

fits::Header extension(std::string_view name) {
  fits::Header header;
  header.set("EXTNAME", name);
  return header;
}

void write_terms(fits::Writer& writer, std::string_view name, const SpatialTerms& terms,
                 const std::vector<double>& coefficients) {
  fits::Header header = extension(name);
  const bool chebyshev = terms.kind == SpatialTerms::Kind::chebyshev;
  header.set("SPATIAL", chebyshev ? "CHEBYSHEV" : "POLYNOMIAL", "terms 1, x, y, x^2, xy, y^2, ...");
  if (chebyshev) {
    for (const auto& [keyword, member] : box_cards) header.set(keyword, terms.*member);
  }
  writer.add_plain_image(
      header, View(coefficients.data(), {std::ssize(coefficients) / terms.count(), terms.count()}));
}

template <class Cell, class Projection>
fits::Column column(const char* name, const std::vector<Stamp>& stamps, Projection projection) {
  std::vector<Cell> cells;
  std::ranges::transform(stamps, std::back_inserter(cells), projection);
  return {name, std::move(cells)};
}

}  // namespace

StoredModel read_kernel_model(const std::filesystem::path& path) {
  const fits::File file(path);
  try {
    return model_in(file);
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(path.native() + ": ")) throw;
    file.refuse("{}", error.what());
  }
}

/// Each term is a function of x times one of y, so a row needs only one weight for each of the
/// first.
void add_background(const MaskedImage& frame, const StoredModel& model, ThreadPool& threads) {
  // A term is a function of x times one of y, so a row needs one weight for each function of x.
  const SpatialTerms& terms = model.background_terms;
  const auto index = [](int p, int q) { return (p + q) * (p + q + 1) / 2 + q; };
  std::vector<std::vector<double>> along_x(frame.image.columns());
  for (std::int64_t x = 0; x < std::ssize(along_x); ++x) along_x[x] = terms.at(frame.x0 + x, 0);
  threads.parallel_for(frame.image.rows(), [&](std::int64_t y, int) {
    const std::vector<double> along_y = terms.at(0, frame.y0 + y);
    std::vector<double> weights(terms.degree + 1);
    for (int p = 0; p <= terms.degree; ++p) {
      for (int q = 0; p + q <= terms.degree; ++q) {
        weights[p] += model.background[index(p, q)] * along_y[index(0, q)];
      }
    }
    float* pixel = &frame.image.at<float>(y);
    for (const std::vector<double>& column : along_x) {
      double sum = *pixel;
      for (int p = 0; p <= terms.degree; ++p) sum += weights[p] * column[index(p, 0)];
      *pixel++ = static_cast<float>(sum);
    }
  });
}

void write_kernel_model(fits::Writer& writer, const KernelModel& model) {
  fits::Header header = extension("BASIS");
  header.set("MODELFMT", model_format, "format of this Calotype kernel model");
  header.set("CENTERX", model.left(), "the tap on the output pixel, from 0");
  header.set("CENTERY", model.top());
  writer.add_plain_image(header,
                         View(model.basis.data(), {model.bases(), model.height, model.width}));
  write_terms(writer, "COEFF", model.spatial, model.coefficients);
}

void write_kernel_fit(fits::Writer& writer, const KernelFit& fit) {
  write_kernel_model(writer, fit.kernel);
  if (!fit.background.empty()) {
    write_terms(writer, "BACKGROUND", fit.background_terms, fit.background);
  }
  const auto status = [](const Stamp& stamp) { return std::string(name_of(stamp.status)); };
  writer.add_table(extension("STAMPS"),
                   std::array{column<std::int32_t>("X", fit.stamps, &Stamp::x),
                              column<std::int32_t>("Y", fit.stamps, &Stamp::y),
                              column<std::int32_t>("RADIUS", fit.stamps, &Stamp::radius),
                              column<std::string>("STATUS", fit.stamps, status),
                              column<double>("FLUX_RATIO", fit.stamps, &Stamp::flux_ratio),
                              column<double>("SCORE", fit.stamps, &Stamp::score)});
}

void describe_fit(fits::Header& header, const KernelFit& fit, double x, double y) {
  const std::vector<double> taps = fit.kernel.at(x, y);
  const double sum = std::reduce(taps.begin(), taps.end());
  header.set("CONVOLVD", fit.convolved_science ? "SCIENCE" : "TEMPLATE",
             "the frame that the kernel was applied to");
  header.set("KERNSUM", sum, "the kernel's sum, at the centre");
  header.set("FLUXRAT", fit.convolved_science ? 1 / sum : sum, "science over template, there");
}

std::string_view name_of(Stamp::Status status) {
  constexpr std::array names{"used", "spare", "rejected_flux", "rejected_residual"};
  return names.at(static_cast<std::size_t>(status));
}

}  // namespace calotype::io
