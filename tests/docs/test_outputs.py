"""Each page's shell and Python examples run in order, and print what the page shows.

CONTRIBUTING.md lists the kinds of block. KITH_UPDATE_DOCS=1 writes the outputs into the pages.
"""

import contextlib
import io
import os
import re
import subprocess
from pathlib import Path

import pytest
from pages import PAGES, ROOT, blocks, read

# A fenced block, with the text block that follows it, if there is one.
EXAMPLE = re.compile(r"^```(\w*)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", re.M | re.S)
CALLS_KITH = re.compile(r"(^|[|(&] ?)kith ", re.M)

# A minimal system has groff, but no man.
PRELUDE = "set -eo pipefail; man() { groff -man -Tutf8; }; "

# In docs/shrinking.md, FLAGS stands for a row of the table below it.
FLAGS = "--dims 50 --rows 10%"

pytestmark = [pytest.mark.usefixtures("shell"), pytest.mark.filterwarnings("error")]


@pytest.fixture
def shell(build, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(build), prepend=os.pathsep)


def run_line(line):
    """What a terminal would show."""
    result = subprocess.run(
        ["bash", "-c", PRELUDE + line.replace("FLAGS", FLAGS)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == 0, f"{line}\n{result.stdout}"
    for name in re.findall(r" (?:-o|--report|>) (?:~/)?(\S+)", line):
        assert Path(name).stat().st_size > 0, line
    return result.stdout


def with_real_outputs(page):
    """Runs a page's examples, and returns its text with what they printed."""
    variables = {}

    def run(example):
        kind, code, shown = example.groups()
        if kind == "python":
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(code, variables)
            printed = output.getvalue()
            return f"```python\n{code}```" + (f"\n\n```text\n{printed}```" if printed else "")

        is_unchecked_output = kind == "text" or shown is not None
        assert not is_unchecked_output, f"no example prints this:\n{example[0]}"
        if kind == "console":
            lines = re.findall(r"^\$ (.*)", code, re.M)
            return "```console\n" + "".join(f"$ {line}\n{run_line(line)}" for line in lines) + "```"
        if kind == "sh":
            for line in filter(CALLS_KITH.search, code.splitlines()):
                run_line(line)
        return example[0]

    return EXAMPLE.sub(run, page)


def has_examples(page):
    shell_code = "".join(blocks(page, "sh"))
    return blocks(page, "python") or blocks(page, "console") or CALLS_KITH.search(shell_code)


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)))
def test_a_page_shows_what_its_examples_print(page):
    actual = with_real_outputs(read(page))
    if os.environ.get("KITH_UPDATE_DOCS"):
        (ROOT / page).write_text(actual, encoding="utf-8")
    assert read(page) == actual


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_first_pages_show_outputs_of_both_kinds(page):
    assert blocks(page, "console")
    assert blocks(page, "text")


@pytest.mark.parametrize(
    "template",
    ["```console\n$ expr 1 + 1\n{}\n```", "```python\nprint(1 + 1)\n```\n\n```text\n{}\n```"],
)
def test_a_stale_output_is_noticed(template):
    assert with_real_outputs(template.format(3)) == template.format(2)


@pytest.mark.parametrize("page", ["```sh\necho | kith nonsense\n```", "```text\n2\n```"])
def test_a_failing_command_and_an_output_without_an_example_are_noticed(page):
    with pytest.raises(AssertionError):
        with_real_outputs(page)
