#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/option.hpp"

namespace calotype::cli {

/// Reads a command's options, from its words and from a --config file, into the variables that
/// they are declared with. Names are given in kebab-case. Faults are Error::Kind::invalid_option.
class Parser {
 public:
  /// The heading in the help for the options declared from now on.
  void section(std::string title) { section_ = std::move(title); }

  /// An option of the library's kind. A flag also gets its opposite, --no-NAME.
  void add(const Option& option);
  void add(std::span<const Option> options);
  /// `name` may end in ",x" for a short form.
  void add_text(std::string name, std::string placeholder, std::string& value, std::string help);
  /// May be repeated, or hold a comma list. Giving it replaces what `values` held.
  void add_list(std::string name, std::string placeholder, std::vector<std::string>& values,
                std::string help);
  /// May be repeated; each text stays whole. Giving it replaces what `values` held.
  void add_texts(std::string name, std::string placeholder, std::vector<std::string>& values,
                 std::string help);

  /// Returns the words that are not options.
  std::vector<std::string> read_words(const std::vector<std::string>& words);
  /// Reads "name = value" lines, except for the options that the words have set.
  void read_config(const std::string& path);

  std::string help() const;

 private:
  struct Setting {
    std::string section;
    std::string name;
    std::string placeholder;  ///< Empty for a flag.
    std::string help;
    /// `again` is true if the same source has set it before.
    std::function<void(const std::string& text, bool again)> set;
    bool is_on = false;  ///< For a flag: its default.
    enum class Source { none, words, config } source = Source::none;

    std::string long_name() const { return name.substr(0, name.find(',')); }
  };

  void apply(const std::string& name, const std::string& text, Setting::Source source);

  std::string section_;
  std::vector<Setting> settings_;
};

}  // namespace calotype::cli
