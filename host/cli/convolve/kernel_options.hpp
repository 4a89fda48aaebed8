#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calotype/option.hpp"

#include "host/cli/common/parser.hpp"
#include "host/io/convolve/model_file.hpp"

namespace calotype::cli {

/// The options that name the kernel of `convolve`: a file, or a basis with its coefficients.
class KernelOptions {
 public:
  void declare_files(Parser& parser);
  void describe(std::vector<Option>& options);
  /// Refuses options that conflict.
  void check() const;

  /// Empty for a kernel without a file.
  std::filesystem::path file() const { return file_; }
  /// For the HISTORY of a result.
  std::string text() const;

  struct Loaded : io::StoredModel {
    /// The terms are Chebyshev's, and each frame is to be their box.
    bool box_is_frame = false;
    std::string warning = {};
  };
  Loaded load() const;

 private:
  enum class Spatial { automatic, polynomial, chebyshev };

  KernelModel named_kernel() const;

  std::string file_;
  std::string gaussians_;
  std::string alard_lupton_;
  std::optional<int> size_;
  std::string coefficients_;
  Spatial spatial_ = Spatial::automatic;
  std::string box_;
};

}  // namespace calotype::cli
