"""Reads the manual: its examples, links and headings."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHELLS = ("", "sh", "bash", "shell")
BLOCK = re.compile(
    r"^```(?P<language>\S*)\n(?P<fenced>(?s:.*?))^```$|(?<=\n\n)(?P<indented>(?: {4}.*\n)+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Example:
    """One command, whose language is "sh", or one whole snippet."""

    page: str
    line: int
    language: str
    text: str

    def __str__(self) -> str:
        return f"{self.page}:{self.line}: {self.text.splitlines()[0]}"


def pages() -> list[str]:
    return ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def read(page: str) -> str:
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page: str) -> str:
    return BLOCK.sub("", read(page))


def examples(page: str) -> list[Example]:
    text = read(page)
    found = []
    for block in BLOCK.finditer(text):
        group = "indented" if block["indented"] else "fenced"
        first = text.count("\n", 0, block.start(group)) + 1
        language = block["language"] or ""
        if language not in SHELLS:
            found.append(Example(page, first, language, block[group]))
            continue
        for line in re.finditer(r"(?:.*\\\n)*.+", block[group]):
            command = " ".join(re.sub(r"\\\n|(^|\s)#.*", " ", line[0]).split())
            if command:
                number = first + block[group].count("\n", 0, line.start())
                found.append(Example(page, number, "sh", command))
    return found


def links(page: str) -> list[str]:
    """The targets of the relative links and pictures."""
    targets = re.findall(r"\]\(([^)\s]+)\)", prose(page))
    return [target for target in targets if "://" not in target]


def anchors(page: str) -> set[str]:
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def stated_defaults(page: str) -> list[tuple[str, str]]:
    """Each option of the tables headed "Option | Default", with its default."""
    found: list[tuple[str, str]] = []
    for table in re.findall(r"^\| Option \| Default \|.*\n.*\n((?:\|.*\n)+)", prose(page), re.M):
        for row in table.splitlines():
            options, defaults = re.split(r"(?<!\\)\|", row)[1:3]
            names = [name.replace("_", "-") for name in re.findall(r"`(?:--)?(\w[\w-]*)", options)]
            found += zip(names, (value.strip(" `") for value in defaults.split(",")), strict=False)
    return found
