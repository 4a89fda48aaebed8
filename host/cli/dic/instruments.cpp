#include "host/cli/dic/instruments.hpp"

#include <algorithm>
#include <cmath>

#include "host/common/text_lists.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

std::vector<Gauge> parse_gauges(const std::vector<std::string>& texts, std::string_view option) {
  std::vector<Gauge> gauges(texts.size());
  std::ranges::transform(texts, gauges.begin(), [&](const std::string& text) {
    const std::vector<double> ends = parse_numbers(text, option);
    if (ends.size() != 4 || (ends[0] == ends[2] && ends[1] == ends[3])) {
      fail(Error::Kind::invalid_option, "{} must be X0,Y0,X1,Y1, two places apart, not '{}'",
           option, text);
    }
    return Gauge{ends[0], ends[1], ends[2], ends[3]};
  });
  return gauges;
}

}  // namespace

void Instruments::declare(Parser& parser) {
  parser.add_texts("extensometer", "X0,Y0,X1,Y1", extensometer_texts_,
                   "follow the distance between two places; may be repeated");
  parser.add_texts("gauge", "X0,Y0,X1,Y1", gauge_texts_,
                   "follow the mean strain within a rectangle; may be repeated");
}

void Instruments::place() {
  extensometers_ = parse_gauges(extensometer_texts_, "--extensometer");
  gauges_ = parse_gauges(gauge_texts_, "--gauge");
}

Json& Instruments::add_to(Json& record) const {
  return record.add("extensometers", Json::array(extensometer_texts_))
      .add("gauges", Json::array(gauge_texts_));
}

io::Readings Instruments::read(const std::string& frame, const DicField& field,
                               const StrainField& strain) const {
  io::Readings readings = unknown(frame);
  std::ranges::transform(extensometers_, readings.extensometers.begin(),
                         [&](const Gauge& ends) { return extension_of(field, ends); });
  std::ranges::transform(gauges_, readings.gauges.begin(),
                         [&](const Gauge& corners) { return mean_strain(strain, corners); });
  return readings;
}

io::Readings Instruments::unloaded(const std::string& frame) const {
  io::Readings readings = uniform(frame, 0);
  std::ranges::transform(extensometers_, readings.extensometers.begin(), [](const Gauge& ends) {
    return Extension{std::hypot(ends.x1 - ends.x0, ends.y1 - ends.y0), 0, 0};
  });
  return readings;
}

io::Readings Instruments::unknown(const std::string& frame) const { return uniform(frame, NAN); }

io::Readings Instruments::uniform(const std::string& frame, float value) const {
  const StrainPoint strain{value, value, value, value, value, value, value, value, value};
  return {frame, std::vector(extensometers_.size(), Extension{value, value, value}),
          std::vector(gauges_.size(), strain)};
}

std::vector<std::string> Instruments::warnings_of(const io::GaugeHistory& history) const {
  std::vector<std::string> warnings;
  const auto check = [&](const char* kind, const std::vector<std::string>& texts, auto reading) {
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const auto is_blank = [&](const io::Readings& in) { return std::isnan(reading(in, index)); };
      if (std::all_of(history.frames.begin() + 1, history.frames.end(), is_blank)) {
        warnings.push_back(fmt::format("--{} {} has no valid points.", kind, texts[index]));
      }
    }
  };
  check("extensometer", extensometer_texts_,
        [](const io::Readings& in, std::size_t index) { return in.extensometers[index].strain; });
  check("gauge", gauge_texts_,
        [](const io::Readings& in, std::size_t index) { return in.gauges[index].exx; });
  return warnings;
}

}  // namespace calotype::cli
