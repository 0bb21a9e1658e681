"""Installs kithnn with pip, in new environments that have a C compiler and no other build tool.

pip fetches CMake, Ninja and the dependencies, so these tests need a package index. It installs an
sdist by building a wheel and installing that, so one build serves for both of those routes.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a program outside the checkout, with nothing but the compiler and git on its PATH."""
    tools, elsewhere = tmp_path_factory.mktemp("bin"), tmp_path_factory.mktemp("elsewhere")
    for tool in ["cc", "as", "ld", "git"]:
        (tools / tool).symlink_to(shutil.which(tool))
    variables = {name: os.environ[name] for name in os.environ.keys() - {"CC", "PYTHONPATH"}}
    variables |= {
        "PATH": str(tools),
        # CMake would otherwise find programs and libraries under /usr, whatever the PATH.
        "CMAKE_ARGS": "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",
        # Optimising takes far longer, and the other tests run the optimised code.
        "SKBUILD_CMAKE_BUILD_TYPE": "Debug",
    }

    def run(*arguments):
        result = subprocess.run(
            arguments, cwd=elsewhere, env=variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="module")
def dependencies(run, tmp_path_factory):
    """A folder of just the packages that kithnn declares, for the environments to share."""
    folder = tmp_path_factory.mktemp("dependencies")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    versions = tmp_path_factory.mktemp("versions") / "constraints.txt"  # which take no extras
    versions.write_text(re.sub(r"\[.*]", "", (ROOT / "tests/requirements.txt").read_text()))
    run(*PIP, "install", "--no-compile", "--target", folder, "--constraint", versions, *declared)
    yield folder
    shutil.rmtree(folder)  # hundreds of megabytes, which pytest would keep


@pytest.fixture(scope="module")
def sdist(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", folder, ROOT)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def wheel(run, sdist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, sdist)
    (path,) = folder.iterdir()
    return path


@pytest.fixture
def repository(run, tmp_path):
    """A git URL of the working tree as it stands, committed or not."""
    folder = tmp_path / "kith.git"
    git = ["git", "-C", ROOT, f"--git-dir={folder}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=Kith", "-c", "user.email=", "-c", "commit.gpgSign=false"]
    run("git", "init", "--bare", folder)
    run(*git, "add", "--all")
    run(*git, *author, "commit", "--message", "The working tree")
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "repository"], ids=["sdist to wheel", "git URL"])
def test_installs_and_classifies_digits(source, run, dependencies, request, tmp_path):
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(str(dependencies))
    python = environment / "bin/python"
    run(*PIP, "--python", python, "install", request.getfixturevalue(source))

    assert (packages / "kithnn/_kith.abi3.so").exists()
    program = shutil.copy(ROOT / "examples/digits.py", tmp_path)
    assert run(python, program, ROOT / "examples/digits.csv") == "1737 of 1797 correct\n"


def test_one_typed_wheel_serves_every_python(wheel):
    (version,) = re.findall('KITH_VERSION "(.*)"', (ROOT / "include/kith/core.h").read_text())
    assert wheel.name.startswith(f"kithnn-{version}-cp311-abi3-linux_")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names} == {"kithnn", f"kithnn-{version}.dist-info"}
    assert {"kithnn/_kith.abi3.so", "kithnn/py.typed"} <= set(names)


def test_wheel_needs_only_the_c_library(wheel, run, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        module = archive.extract("kithnn/_kith.abi3.so", tmp_path)
    needed = re.findall(r"NEEDED.*\[lib(\w+)", run(shutil.which("readelf"), "--dynamic", module))
    assert "c" in needed
    assert set(needed) <= {"c", "m", "pthread"}


def test_sdist_holds_only_what_the_build_reads(sdist):
    with tarfile.open(sdist) as archive:
        paths = [Path(name) for name in archive.getnames()]
    folders = {path.parts[1] for path in paths if len(path.parts) > 2}
    assert folders == {"cmake", "include", "python", "src"}
    assert not [path for path in paths if path.suffix in {".so", ".pyc"}]
