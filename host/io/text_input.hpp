#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/parse_number.hpp"

namespace calotype::io {

/// A whole text file, unpacked if it is gzipped, without a UTF-8 byte order mark.
std::string read_text(const std::filesystem::path& path);

/// The pieces of a text between runs of separators.
class Words {
 public:
  Words(std::string_view text, std::string_view separators);

  bool done() const { return rest_.empty(); }
  /// Empty once there are no more.
  std::string_view next();

 private:
  void skip(bool separators);

  std::string_view rest_;
  bool separates_[256] = {};
};

/// The start of a file's text, fit for a message.
std::string printable(std::string_view letters);

}  // namespace calotype::io
