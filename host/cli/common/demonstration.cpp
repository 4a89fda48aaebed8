#include "host/cli/common/demonstration.hpp"

#include <fmt/format.h>

namespace calotype::cli {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Calotype demo</title>
<style>
:root { color-scheme: light dark; --ink: #221d18; --faint: #6d6358; --paper: #faf7f2;
  --card: #fff; --rule: #e4ddd1; --accent: #9a4a16 }
@media (prefers-color-scheme: dark) { :root { --ink: #eee8df; --faint: #a79d90; --paper: #171412;
  --card: #211d1a; --rule: #38312b; --accent: #f0a868 } }
body { max-width: 72rem; margin: 0 auto; padding: 3rem 1.5rem; background: var(--paper);
  color: var(--ink); font: 1rem/1.5 system-ui, sans-serif }
h1, h2 { margin: 0; font-family: Georgia, serif; font-weight: normal }
h1 { font-size: 3rem }
h2 { margin-top: 2.5rem; padding-top: 1.5rem; border-top: 1px solid var(--rule); font-size: 2rem }
h3, p { margin: .4rem 0 }
p, dd { color: var(--faint) }
a { color: var(--accent) }
dl, .examples { display: grid; gap: 1.25rem; margin: 1.5rem 0 }
dl { grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)) }
.examples { grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)) }
dl div, figure { margin: 0; overflow: hidden; border: 1px solid var(--rule); border-radius: .5rem;
  background: var(--card) }
dl div, figcaption { padding: 1rem 1.25rem }
dt { color: var(--accent); font-size: 1.9rem }
dd { margin: 0; font-size: .9rem }
img { display: block; width: 100% }
code { display: block; margin: .75rem 0; padding: .6rem .75rem; border-radius: .3rem;
  background: var(--paper); font-size: .8rem }
</style>
<h1>Calotype</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char character : text) {
    const bool special = std::string_view("<>&\"'").find(character) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return html;
}

std::string html_of(const Demonstration::Example& example) {
  return fmt::format(
      R"(<figure><a href="{0}"><img src="{0}" alt="{1}"></a>
<figcaption><h3>{1}</h3><p>{2}</p><code>calotype {3}</code>
<a href="{4}">Input</a> &middot; <a href="{5}">Result</a></figcaption></figure>
)",
      escaped(example.picture), escaped(example.title), escaped(example.caption),
      escaped(fmt::format("{}", fmt::join(example.command, " "))), escaped(example.input),
      escaped(example.table));
}

}  // namespace

std::string demo_page(const std::vector<NamedDemonstration>& sections, const std::string& machine) {
  std::string page(page_start);
  page += fmt::format("<p>Synthetic scenes with known truth, run on {}.</p>\n", escaped(machine));
  for (const auto& [pipeline, content] : sections) {
    page += fmt::format("<h2>{}</h2>\n<p>{}</p>\n<dl>\n", pipeline, escaped(content.summary));
    for (const auto& figure : content.figures) {
      page += fmt::format("<div><dt>{:.3g} {}</dt><dd>{}</dd></div>\n", figure.value,
                          escaped(figure.unit), escaped(figure.meaning));
    }
    page += "</dl>\n<div class=\"examples\">\n";
    for (const auto& example : content.examples) page += html_of(example);
    page += "</div>\n";
  }
  return page + "</html>\n";
}

}  // namespace calotype::cli
