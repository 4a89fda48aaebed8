// Shapes as the command line spells them. Faults are Error::Kind::invalid_option.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "calotype/domain.hpp"

#include "host/cli/common/parser.hpp"

namespace calotype::cli {

/// "X0,Y0,X1,Y1[,COLUMNS,ROWS]". Messages name `option`.
Rectangle parse_rectangle(std::string_view text, std::string_view option);
/// "X,Y,INNER,OUTER[,RINGS,WEDGES]".
Annulus parse_annulus(std::string_view text, std::string_view option);
/// "X,Y,X,Y,X,Y...".
Polygon parse_polygon(std::string_view text, std::string_view option);

/// The repeatable options --rectangle, --annulus and --polygon, each after a prefix such as
/// "hole-".
class ShapeOptions {
 public:
  explicit ShapeOptions(std::string prefix = {}) : prefix_(std::move(prefix)) {}

  /// `purpose` starts each help text, as in "measure within". `sectors` allows the counts.
  void declare(Parser& parser, std::string_view purpose, bool sectors);

  bool empty() const { return rectangles_.empty() && annuli_.empty() && polygons_.empty(); }
  /// The rectangles, then the annuli, then the polygons, each in the order given.
  std::vector<Domain> domains() const;
  /// "rectangle 0,0,9,9" and so on, in that order, for records and recipes.
  std::vector<std::string> texts() const;

 private:
  std::string prefix_;
  bool sectors_ = true;
  std::vector<std::string> rectangles_;
  std::vector<std::string> annuli_;
  std::vector<std::string> polygons_;
};

}  // namespace calotype::cli
