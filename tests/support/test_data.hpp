// Real inputs and peers' results, from the folder that CALOTYPE_TEST_DATA names.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

namespace calotype::test {

bool has_test_data();
std::filesystem::path test_data(const std::string& relative_path);

/// The content of a file of the test data, unpacked if its name ends in ".gz".
std::string read_test_text(const std::string& relative_path);
/// Such a file's numbers, a row for each line.
std::vector<std::vector<double>> read_test_table(const std::string& relative_path);

}  // namespace calotype::test

#define CALOTYPE_REQUIRE_TEST_DATA() \
  if (!::calotype::test::has_test_data()) GTEST_SKIP() << "CALOTYPE_TEST_DATA is not set"
