"""The pages' C blocks compile, and print what they say."""

import gzip
import subprocess

import pytest
from pages import ROOT, blocks

HEADERS = "#include <kith/kith.h>\n#include <stdio.h>\n#include <stdlib.h>\n"


def run(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_c(source, build, folder):
    (folder / "example.c").write_text(source)
    warnings = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    library = [f"-I{ROOT / 'include'}", f"-L{build}", f"-Wl,-rpath,{build}", "-lkith"]
    run("cc", *warnings, "example.c", *library, "-o", "example", folder=folder)
    return run("./example", folder=folder)


@pytest.mark.parametrize("program", blocks("docs/c-api.md", "c"), ids=["index", "model"])
def test_a_c_program_prints_what_its_comment_says(program, build, tmp_path):
    (line,) = run_c(program, build, tmp_path).splitlines()
    assert f"/* {line} */" in program


def test_the_c_fragment_reads_a_table(build, tmp_path):
    (fragment,) = blocks("docs/formats.md", "c")
    (tmp_path / "points.csv.gz").write_bytes(gzip.compress(b"a,b\n1,2\n3,4\n5,6\n"))
    program = f"{HEADERS}int main(void)\n{{\n{fragment}}}\n"
    assert run_c(program, build, tmp_path) == "3 rows of 2 columns\n"
