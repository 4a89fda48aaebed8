#include "host/io/text_input.hpp"

#include <zlib.h>

#include <array>
#include <memory>

#include "host/io/input_file.hpp"

namespace calotype::io {

std::string read_text(const std::filesystem::path& path) {
  const InputFile file(path);
  // zlib passes a file that is not gzipped through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(path.c_str(), "rbe"), gzclose);
  if (!stream) fail_to("read", path);
  std::string text;
  std::array<char, 1 << 16> piece;
  for (int count = 0; (count = gzread(stream.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), count);
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status == Z_ERRNO) fail_to("read", path);
  if (status != Z_OK) file.refuse("the gzip file is truncated or damaged");

  if (text.find('\0') != std::string::npos) file.refuse("this is not ASCII or UTF-8 text");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) {
    text.erase(0, mark.size());
  }
  return text;
}

Words::Words(std::string_view text, std::string_view separators) : rest_(text) {
  for (const unsigned char separator : separators) separates_[separator] = true;
  skip(true);
}

std::string_view Words::next() {
  std::string_view word = rest_;
  skip(false);
  word.remove_suffix(rest_.size());
  skip(true);
  return word;
}

void Words::skip(bool separators) {
  while (!done() && separates_[static_cast<unsigned char>(rest_[0])] == separators) {
    rest_.remove_prefix(1);
  }
}

}  // namespace calotype::io
