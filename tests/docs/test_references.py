"""What the pages point to is there: files, headings and functions."""

import re

import pytest
from pages import PAGES, ROOT, prose, read

HEADERS = {path.name: path.read_text() for path in ROOT.glob("include/kith/*.h")}


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = (ROOT / page).parent / name if name else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme = read("README.md")
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in readme] == []


def functions(header):
    return set(re.findall(r"^(?:KITH_API|static inline) [^(]*?(\w+)\(", header, re.M))


def test_the_c_reference_lists_each_function_under_its_header():
    tables, _, names = read("docs/c-api.md").partition("## Spelling values")
    listed = {}
    for row in re.findall(r"^\| (?:\[`|\| `).*", tables, re.M):
        _, link, cell, *_ = row.split("|")
        if link.strip():
            section = listed.setdefault(link.split("`")[1], set())
        section.update(re.findall(r"`(\w+)`", cell))

    spellers = set(re.findall(r"`(kith_\w+)`", names))
    declared = {name: functions(text) for name, text in HEADERS.items() if functions(text)}
    assert spellers <= set().union(*declared.values())
    assert listed == {name: each - spellers for name, each in declared.items()}


@pytest.mark.parametrize("page", [page for page in PAGES if page != "docs/architecture.md"])
def test_c_names_are_in_the_public_headers(page):
    text = prose(page)
    if page == "CHANGELOG.md":  # whose tables have the old names in their first column
        text = re.sub(r"(?m)^\|[^|]*", "", text)
    public = set(re.findall(r"\w+", "".join(HEADERS.values())))
    assert set(re.findall(r"`((?:kith|KITH_CODE|KITH_SETTING)_\w+)`", text)) - public == set()


def test_the_architecture_names_real_files_and_symbols():
    parts = ("cli", "docs", "include", "python", "src", "tests")
    paths = [path for part in parts for path in (ROOT / part, *(ROOT / part).rglob("*"))]
    code = "".join(path.read_text() for path in paths if path.suffix in (".c", ".h"))
    for name in re.findall(r"`([\w/.]+)`", read("docs/architecture.md")):
        if member := re.fullmatch(r"(_\w+)\.(\w+)", name):
            assert re.search(
                rf"(?m)^(class |def )?{member[2]}\b", read(f"python/kithnn/{member[1]}.py")
            ), name
        elif not re.search("[/.]", name):
            assert re.search(rf"\b{name}\b", code), name
        elif "NAME" not in name:
            assert any(path.match(name) for path in paths), name
