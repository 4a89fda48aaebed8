#include "host/io/text_input.hpp"

#include <algorithm>

#include "host/io/input_file.hpp"

namespace calotype::io {

std::string read_text(const std::filesystem::path& path) {
  InputFile file(path);
  file.unpack_if_gzipped();
  std::string text = file.peek(file.size());
  if (text.find('\0') != std::string::npos) file.refuse("this is not ASCII or UTF-8 text");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) {
    text.erase(0, mark.size());
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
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

std::string printable(std::string_view letters) {
  std::string start(letters.substr(0, 80));
  std::ranges::replace_if(start, [](unsigned char letter) { return letter < ' '; }, '?');
  return start;
}

}  // namespace calotype::io
