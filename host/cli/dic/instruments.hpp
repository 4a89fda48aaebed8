#pragma once

#include <string>
#include <vector>

#include "host/cli/common/json.hpp"
#include "host/cli/common/parser.hpp"
#include "host/io/dic/gauge_history.hpp"

namespace calotype::cli {

/// The virtual extensometers and gauges of a call.
class Instruments {
 public:
  void declare(Parser& parser);
  /// Reads the options. It comes before all below.
  void place();

  bool empty() const { return extensometers_.empty() && gauges_.empty(); }
  /// Adds "extensometers" and "gauges", as they were given.
  Json& add_to(Json& record) const;

  io::Readings read(const std::string& frame, const DicField& field,
                    const StrainField& strain) const;
  io::Readings unloaded(const std::string& frame) const;
  io::Readings unknown(const std::string& frame) const;
  /// An instrument that never reads is most likely in the wrong place.
  std::vector<std::string> warnings_of(const io::GaugeHistory& history) const;

 private:
  io::Readings uniform(const std::string& frame, float value) const;

  std::vector<std::string> extensometer_texts_;
  std::vector<std::string> gauge_texts_;
  std::vector<Gauge> extensometers_;
  std::vector<Gauge> gauges_;
};

}  // namespace calotype::cli
