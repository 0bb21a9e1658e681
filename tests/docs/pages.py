"""Finds the project's Markdown pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "docs/*.md", "examples/*.md")
    for path in ROOT.glob(pattern)
)
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for kind, code in FENCED.findall(read(page)) if kind == language]


def prose(page):
    return FENCED.sub("", read(page))
