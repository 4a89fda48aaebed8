#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace calotype {

/// One field of an options struct, with its name, range and help. Each pipeline lists its options
/// once, in `describe(Options&)`; checks, the command line, config files and reports all read that
/// list. An Option points into the struct that it describes, and must not outlive it.
class Option {
 public:
  /// Both ends are allowed.
  struct Range {
    double least;
    double most;
  };
  /// Nothing, for an optional number left unset; a string, for a choice or a text.
  using Value = std::variant<std::monostate, bool, int, double, std::string_view>;

  Option(std::string_view name, bool& field, std::string_view help);
  Option(std::string_view name, int& field, Range range, std::string_view help);
  Option(std::string_view name, double& field, Range range, std::string_view help);
  Option(std::string_view name, std::optional<double>& field, Range range, std::string_view help);
  Option(std::string_view name, std::optional<int>& field, Range range, std::string_view help);
  /// Text that the pipeline reads itself, such as a list. `form` says what it must look like.
  Option(std::string_view name, std::string& field, std::string_view form, std::string_view help);
  /// `choices` names the enumerators in their order.
  template <class Enum>
    requires std::is_enum_v<Enum>
  Option(std::string_view name, Enum& field, std::vector<std::string_view> choices,
         std::string_view help)
      : name_(name),
        help_(help),
        field_(Choice{std::move(choices), [&field] { return static_cast<int>(field); },
                      [&field](int index) { field = static_cast<Enum>(index); }}) {}

  /// The field's name, in snake_case.
  std::string_view name() const { return name_; }
  std::string_view help() const { return help_; }
  bool is_flag() const { return std::holds_alternative<bool*>(field_); }
  /// "a number from 0.7 to 100", "one of float, double".
  std::string allowed() const;

  Value value() const;
  /// The value as `set` reads it; empty when unset.
  std::string text() const;
  /// Throws Error::Kind::invalid_option, naming the option, unless the text is an allowed value.
  void set(std::string_view text) const;
  /// Throws likewise unless the field holds an allowed value.
  void check() const;

 private:
  struct Choice {
    std::vector<std::string_view> names;
    std::function<int()> get;
    std::function<void(int)> set;
  };

  [[noreturn]] void refuse(std::string_view text) const;

  std::string_view name_;
  std::string_view help_;
  std::string_view form_;
  std::variant<bool*, int*, double*, std::optional<int>*, std::optional<double>*, std::string*,
               Choice>
      field_;
  Range range_{};
};

}  // namespace calotype
