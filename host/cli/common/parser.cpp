#include "host/cli/common/parser.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/program_options.hpp>

#include <algorithm>
#include <sstream>

#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;
constexpr std::string_view negation = "no-";

std::string kebab_case(std::string_view name) {
  std::string kebab(name);
  std::ranges::replace(kebab, '_', '-');
  return kebab;
}

void declare(po::options_description& list, const std::string& name, const std::string& placeholder,
             const std::string& help) {
  if (placeholder.empty()) {
    list.add_options()(name.c_str(), help.c_str());
  } else {
    list.add_options()(name.c_str(), po::value<std::string>()->value_name(placeholder),
                       help.c_str());
  }
}

}  // namespace

void Parser::add(const Option& option) {
  const std::string name = kebab_case(option.name());
  const auto set = [option, name](const std::string& text, bool) {
    try {
      option.set(text);
    } catch (const Error& error) {
      fail(error.kind(), "--{} must be {}, not '{}'", name, option.allowed(), text);
    }
  };
  if (option.is_flag()) {
    settings_.push_back(
        {section_, name, "", std::string(option.help()), set, option.text() == "true"});
    return;
  }
  const std::string allowed = option.allowed();
  const char* placeholder = allowed.starts_with("one of")                              ? "NAME"
                            : std::holds_alternative<std::string_view>(option.value()) ? "TEXT"
                            : allowed.starts_with("a whole number")                    ? "N"
                                                                                       : "X";
  const std::string preset = option.text().empty() ? "" : "; default " + option.text();
  settings_.push_back(
      {section_, name, placeholder, fmt::format("{} [{}{}]", option.help(), allowed, preset), set});
}

void Parser::add(std::span<const Option> options) {
  for (const Option& option : options) add(option);
}

void Parser::add_text(std::string name, std::string placeholder, std::string& value,
                      std::string help) {
  const auto set = [&value, option = name.substr(0, name.find(','))](const std::string& text,
                                                                     bool) {
    // An unset shell variable must not pass for leaving the option out.
    if (text.empty()) fail(Error::Kind::invalid_option, "--{} must not be empty", option);
    value = text;
  };
  settings_.push_back({section_, std::move(name), std::move(placeholder), std::move(help), set});
}

void Parser::add_list(std::string name, std::string placeholder, std::vector<std::string>& values,
                      std::string help) {
  const auto set = [&values, name](const std::string& text, bool again) {
    if (!again) values.clear();
    io::Words words(text, ", ");
    if (words.done()) fail(Error::Kind::invalid_option, "--{} must not be empty", name);
    while (!words.done()) values.emplace_back(words.next());
  };
  settings_.push_back({section_, std::move(name), std::move(placeholder), std::move(help), set});
}

void Parser::add_texts(std::string name, std::string placeholder, std::vector<std::string>& values,
                       std::string help) {
  const auto set = [&values](const std::string& text, bool again) {
    if (!again) values.clear();
    values.push_back(text);
  };
  settings_.push_back({section_, std::move(name), std::move(placeholder), std::move(help), set});
}

std::vector<std::string> Parser::read_words(const std::vector<std::string>& words) {
  po::options_description known;
  for (const Setting& setting : settings_) {
    declare(known, setting.name, setting.placeholder, "");
    if (setting.placeholder.empty())
      declare(known, std::string(negation) + setting.long_name(), "", "");
  }
  // No abbreviations: a new option would break the scripts that use them.
  const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  std::vector<std::string> arguments;
  try {
    const auto parsed = po::command_line_parser(words).options(known).style(style).run();
    for (const po::option& option : parsed.options) {
      const std::string text = option.value.empty() ? "true" : option.value.front();
      if (option.position_key >= 0) {
        arguments.push_back(text);
      } else if (option.value.empty() && option.string_key.starts_with(negation)) {
        apply(option.string_key.substr(negation.size()), "false", Setting::Source::words);
      } else {
        apply(option.string_key, text, Setting::Source::words);
      }
    }
  } catch (const po::error& error) {
    throw Error(Error::Kind::invalid_option, error.what());
  }
  return arguments;
}

void Parser::read_config(const std::string& path) {
  std::istringstream text;
  try {
    text.str(io::read_text(path));
  } catch (const Error& error) {
    throw Error(Error::Kind::invalid_option, error.what());
  }
  try {
    const po::options_description none;
    const auto parsed = po::parse_config_file(text, none, /*allow_unregistered=*/true);
    for (const po::option& option : parsed.options) {
      std::string value = option.value.at(0);
      const bool quoted = value.size() >= 2 && value.front() == value.back() &&
                          (value[0] == '"' || value[0] == '\'');
      if (quoted) value = value.substr(1, value.size() - 2);
      if (boost::iequals(value, "true") || boost::iequals(value, "false")) boost::to_lower(value);
      apply(kebab_case(boost::to_lower_copy(option.string_key)), value, Setting::Source::config);
    }
  } catch (const std::exception& error) {
    fail(Error::Kind::invalid_option, "{}: {}", path, error.what());
  }
}

void Parser::apply(const std::string& name, const std::string& text, Setting::Source source) {
  const auto setting = std::ranges::find(settings_, name, &Setting::long_name);
  if (setting == settings_.end()) fail(Error::Kind::invalid_option, "unknown option '{}'", name);
  if (setting->source == Setting::Source::words && source == Setting::Source::config) return;
  setting->set(text, std::exchange(setting->source, source) == source);
}

std::string Parser::help() const {
  std::ostringstream text;
  for (auto setting = settings_.begin(); setting != settings_.end();) {
    const std::string& title = setting->section;
    po::options_description list(title, help_width);
    for (; setting != settings_.end() && setting->section == title; ++setting) {
      if (setting->is_on) {
        declare(list, std::string(negation) + setting->long_name(), "", "do not " + setting->help);
      } else {
        declare(list, setting->name, setting->placeholder, setting->help);
      }
    }
    text << '\n' << list;
  }
  return text.str();
}

}  // namespace calotype::cli
