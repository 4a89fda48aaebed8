#include "host/io/fits/header.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

namespace calotype::io::fits {
namespace {

constexpr std::size_t keyword_bytes = 8;
constexpr std::string_view hierarch = "HIERARCH ";
constexpr auto nowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Where the card's equals sign is, if it has a value.
std::size_t indicator_of(std::string_view card) {
  if (card.starts_with(hierarch)) return card.find('=');
  return card[keyword_bytes] == '=' ? keyword_bytes : nowhere;
}

std::string keyword_of(std::string_view card) {
  const std::size_t indicator = indicator_of(card);
  const bool is_long = indicator != nowhere && indicator > keyword_bytes;
  std::string keyword(trimmed(is_long ? card.substr(0, indicator).substr(hierarch.size())
                                      : card.substr(0, keyword_bytes)));
  for (char& letter : keyword) letter = std::toupper(letter);
  return keyword;
}

/// From just after an opening quote; a doubled quote stands for one.
std::optional<std::string> unquoted(std::string_view rest) {
  std::string text;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    if (rest.substr(at).starts_with("''")) {
      ++at;
    } else if (rest[at] == '\'') {
      return text.substr(0, text.find_last_not_of(' ') + 1);
    }
    text += rest[at];
  }
  return {};
}

std::string card_of(std::string_view text) {
  std::string card(text);
  card.resize(card_bytes, ' ');
  std::ranges::replace(card, '\0', ' ');
  std::ranges::replace_if(card, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return card;
}

bool matches_one(std::string_view keyword, std::string_view pattern) {
  for (const char symbol : pattern) {
    if (symbol == '*') return true;
    if (symbol == '#') {
      keyword.remove_prefix(std::min(keyword.find_first_not_of("0123456789"), keyword.size()));
    } else if (keyword.starts_with(symbol)) {
      keyword.remove_prefix(1);
    } else {
      return false;
    }
  }
  return keyword.empty();
}

}  // namespace

std::vector<std::string> Header::keywords() const {
  std::vector<std::string> all;
  std::ranges::transform(cards_, std::back_inserter(all), keyword_of);
  return all;
}

std::vector<std::string>::const_iterator Header::find(std::string_view keyword) const {
  return std::ranges::find_if(cards_, [&](const std::string& card) {
    return indicator_of(card) != nowhere && keyword_of(card) == keyword;
  });
}

std::optional<std::string> Header::text(std::string_view keyword) const {
  const auto card = find(keyword);
  if (card == cards_.end()) return {};
  const std::string_view value = trimmed(std::string_view(*card).substr(indicator_of(*card) + 1));
  if (value.starts_with('\'')) return unquoted(value.substr(1));
  return std::string(trimmed(value.substr(0, value.find('/'))));
}

std::optional<double> Header::number(std::string_view keyword) const {
  std::string value = text(keyword).value_or("");
  std::ranges::replace(value, 'D', 'E');  // Fortran's exponent.
  const std::optional<double> parsed = parse_number<double>(trimmed(value));
  return parsed && std::isfinite(*parsed) ? parsed : std::nullopt;
}

std::optional<std::int64_t> Header::integer(std::string_view keyword) const {
  if (const auto exact = parse_number<std::int64_t>(text(keyword).value_or(""))) return exact;
  const std::optional<double> value = number(keyword);
  if (!value || *value != std::round(*value) || std::abs(*value) > 0x1p53) return {};
  return static_cast<std::int64_t>(*value);
}

void Header::set(std::string_view keyword, std::string_view value, std::string_view comment) {
  std::string escaped;
  for (const char letter : value) escaped.append(letter == '\'' ? 2 : 1, letter);
  set_literal(keyword, fmt::format("{:20}", fmt::format("'{:8}'", escaped)), comment);
}

void Header::set(std::string_view keyword, double value, std::string_view comment) {
  // FITS has no NaN, but a value may be left undefined.
  std::string literal = std::isfinite(value) ? fmt::format("{:#}", value) : "";
  std::ranges::replace(literal, 'e', 'E');
  set_literal(keyword, literal, comment);
}

void Header::set_literal(std::string_view keyword, std::string_view literal,
                         std::string_view comment) {
  const bool is_plain =
      keyword.size() <= keyword_bytes &&
      keyword.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == nowhere;
  std::string card = is_plain ? fmt::format("{:8}= {:>20}", keyword, literal)
                              : fmt::format("{}{} = {}", hierarch, keyword, trimmed(literal));
  if (std::ssize(card) > card_bytes) {
    fail(Error::Kind::invalid_input, "{} and its value do not fit a header card", keyword);
  }
  if (!comment.empty()) card += fmt::format(" / {}", comment);
  const auto position = find(keyword) - cards_.begin();
  if (position == std::ssize(cards_)) cards_.emplace_back();
  cards_[position] = card_of(card);
}

void Header::add_history(std::string_view text) {
  constexpr std::size_t room = card_bytes - keyword_bytes;
  for (std::size_t begin = 0; begin < text.size(); begin += room) {
    add_card(fmt::format("HISTORY {}", text.substr(begin, room)));
  }
}

void Header::add_card(std::string_view card) { cards_.push_back(card_of(card)); }

void Header::merge(const Header& other) {
  const Header fresh = other.filtered(
      [this](std::string_view keyword) { return keyword == "HISTORY" || !has(keyword); });
  cards_.insert(cards_.end(), fresh.cards_.begin(), fresh.cards_.end());
}

Header Header::filtered(FunctionRef<bool(std::string_view)> wanted) const {
  Header kept;
  bool keep = true;
  for (const std::string& card : cards_) {
    if (const std::string keyword = keyword_of(card); keyword != "CONTINUE") keep = wanted(keyword);
    if (keep) kept.cards_.push_back(card);
  }
  return kept;
}

std::string Header::bytes() const {
  std::string all;
  for (const std::string& card : cards_) all += card;
  all += card_of("END");
  all.resize(padded(std::ssize(all)), ' ');
  return all;
}

bool matches(std::string_view keyword, std::string_view patterns) {
  for (Words words(patterns, " "); !words.done();) {
    if (matches_one(keyword, words.next())) return true;
  }
  return false;
}

Header descriptive_cards(const Header& header) {
  constexpr std::string_view of_the_hdu =
      "SIMPLE XTENSION BITPIX NAXIS# PCOUNT GCOUNT EXTEND NEXTEND GROUPS INHERIT END "
      "EXTNAME EXTTYPE EXTVER EXTLEVEL HDUNAME BSCALE BZERO BLANK CHECKSUM DATASUM DATAMIN DATAMAX "
      "TFIELDS TTYPE# TFORM# TUNIT# THEAP ZIMAGE ZSIMPLE ZTENSION ZEXTEND ZBLOCKED ZBITPIX ZNAXIS# "
      "ZPCOUNT ZGCOUNT ZTILE# ZCMPTYPE ZMASKCMP ZNAME# ZVAL# ZQUANTIZ ZDITHER0 ZSCALE ZZERO ZBLANK "
      "ZHECKSUM ZDATASUM";
  return header.filtered([&](std::string_view keyword) { return !matches(keyword, of_the_hdu); });
}

}  // namespace calotype::io::fits
