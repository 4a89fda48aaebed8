#include "calotype/option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/fail.hpp"
#include "runtime/parse_number.hpp"

namespace calotype {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

bool contains(Option::Range range, double number) {
  return std::isfinite(number) && number >= range.least && number <= range.most;
}

}  // namespace

Option::Option(std::string_view name, bool& field, std::string_view help)
    : name_(name), help_(help), field_(&field) {}

Option::Option(std::string_view name, int& field, Range range, std::string_view help)
    : name_(name), help_(help), field_(&field), range_(range) {}

Option::Option(std::string_view name, double& field, Range range, std::string_view help)
    : name_(name), help_(help), field_(&field), range_(range) {}

Option::Option(std::string_view name, std::optional<double>& field, Range range,
               std::string_view help)
    : name_(name), help_(help), field_(&field), range_(range) {}

Option::Option(std::string_view name, std::optional<int>& field, Range range, std::string_view help)
    : name_(name), help_(help), field_(&field), range_(range) {}

Option::Option(std::string_view name, std::string& field, std::string_view form,
               std::string_view help)
    : name_(name), help_(help), form_(form), field_(&field) {}

std::string Option::allowed() const {
  if (!form_.empty()) return std::string(form_);
  if (is_flag()) return "true or false";
  if (const auto* choice = std::get_if<Choice>(&field_)) {
    return fmt::format("one of {}", fmt::join(choice->names, ", "));
  }
  const bool whole =
      std::holds_alternative<int*>(field_) || std::holds_alternative<std::optional<int>*>(field_);
  const char* kind = whole ? "a whole number" : "a number";
  if (std::isinf(range_.least)) {
    return std::isinf(range_.most) ? kind : fmt::format("{} up to {}", kind, range_.most);
  }
  if (std::isinf(range_.most)) return fmt::format("{} from {} up", kind, range_.least);
  return fmt::format("{} from {} to {}", kind, range_.least, range_.most);
}

Option::Value Option::value() const {
  return std::visit(
      Overloaded{[](auto* field) { return Value(*field); },
                 []<class T>(std::optional<T>* field) { return *field ? Value(**field) : Value(); },
                 [](std::string* field) { return Value(std::string_view(*field)); },
                 [](const Choice& choice) {
                   const int index = choice.get();
                   const bool named = index >= 0 && index < std::ssize(choice.names);
                   return named ? Value(choice.names[index]) : Value(index);
                 }},
      field_);
}

std::string Option::text() const {
  return std::visit(Overloaded{[](std::monostate) { return std::string(); },
                               [](auto held) { return fmt::format("{}", held); }},
                    value());
}

void Option::set(std::string_view text) const {
  const auto number = [&]<class Number>(Number) {
    const std::optional<Number> parsed = parse_number<Number>(text);
    if (!parsed || !contains(range_, *parsed)) refuse(text);
    return *parsed;
  };
  std::visit(Overloaded{[&](bool* field) {
                          if (text != "true" && text != "false") refuse(text);
                          *field = text == "true";
                        },
                        [&](int* field) { *field = number(int{}); },
                        [&](std::optional<int>* field) { *field = number(int{}); },
                        [&](std::string* field) { *field = text; },
                        [&](auto* field) { *field = number(double{}); },
                        [&](const Choice& choice) {
                          const auto found = std::ranges::find(choice.names, text);
                          if (found == choice.names.end()) refuse(text);
                          choice.set(static_cast<int>(found - choice.names.begin()));
                        }},
             field_);
}

void Option::check() const {
  // Every value prints to text that reads back exactly, so this changes nothing.
  if (const std::string held = text(); !held.empty()) set(held);
}

void Option::refuse(std::string_view text) const {
  fail(Error::Kind::invalid_option, "{} must be {}, not '{}'", name_, allowed(), text);
}

}  // namespace calotype
