#include "tests/support/test_data.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "generators/schedule/process.hpp"

namespace calotype::test {

bool has_test_data() {
  const char* folder = std::getenv("CALOTYPE_TEST_DATA");
  return folder != nullptr && *folder != '\0';
}

std::filesystem::path test_data(const std::string& relative_path) {
  return std::filesystem::path(std::getenv("CALOTYPE_TEST_DATA")) / relative_path;
}

std::string read_test_text(const std::string& relative_path) {
  return output_of({"gzip", "--decompress", "--stdout", "--force", test_data(relative_path)});
}

std::vector<std::vector<double>> read_test_table(const std::string& relative_path) {
  std::vector<std::vector<double>> table;
  std::istringstream text(read_test_text(relative_path));
  for (std::string line; std::getline(text, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream numbers(line);
    table.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return table;
}

}  // namespace calotype::test
