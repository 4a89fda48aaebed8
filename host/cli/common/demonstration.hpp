// A pipeline's part of the demo page.
#pragma once

#include <string>
#include <vector>

namespace calotype::cli {

struct Demonstration {
  /// A call of the program, on inputs that have been written into the demo's folder.
  struct Example {
    std::string title;
    std::string caption;
    /// The words after `calotype`, with paths relative to that folder.
    std::vector<std::string> command;
    std::string input;
    std::string picture;
    std::string table;
  };
  struct Figure {
    std::string name;  ///< Its key in the report.
    double value;
    std::string unit;
    std::string meaning;
  };

  std::string summary;
  std::vector<Figure> figures;
  std::vector<Example> examples;
};

/// One section of the page.
struct NamedDemonstration {
  std::string_view pipeline;
  Demonstration content;
};

/// A whole HTML page that needs nothing but the files in its folder.
std::string demo_page(const std::vector<NamedDemonstration>& sections, const std::string& machine);

}  // namespace calotype::cli
