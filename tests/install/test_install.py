"""Installs and packages the build that holds $KITH_COMMAND, and builds against each result."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
IRIS = EXAMPLES / "iris.csv"


def run(*arguments, **environment):
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    result = subprocess.run(arguments, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def pack(build, generator, folder, pattern):
    run("cpack", "--config", build / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob(pattern)
    return package


# No tree ends up where it was made for, so each test also shows that it can be moved.
def from_install(build, folder):
    run("cmake", "--install", build, "--prefix", "/opt/kith", DESTDIR=folder)
    return folder / "opt/kith"


def from_tarball(build, folder):
    run("tar", "-xf", pack(build, "TGZ", folder, "*.tar.gz"), "-C", folder)
    (prefix,) = (path for path in folder.glob("kith-*") if path.is_dir())
    return prefix


def from_deb(build, folder):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("dpkg-dev is not installed")
    package = pack(build, "DEB", folder, "*.deb")
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert all(library in needs for library in ("libarchive", "libexpat", "libutf8proc", "zlib"))
    run("dpkg-deb", "--extract", package, folder / "root")
    return folder / "root/usr"


@pytest.mark.skipif(not shutil.which("lintian"), reason="lintian is not installed")
def test_the_deb_passes_lintian(tmp_path):
    package = pack(Path(os.environ["KITH_COMMAND"]).resolve().parent, "DEB", tmp_path, "*.deb")
    assert run("lintian", "--fail-on", "error,warning", package) == ""


@pytest.fixture(scope="module", params=[from_install, from_tarball, from_deb])
def prefix(request, tmp_path_factory):
    build = Path(os.environ["KITH_COMMAND"]).resolve().parent
    return request.param(build, tmp_path_factory.mktemp("tree"))


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libkith.so")).parent


@pytest.fixture(scope="module")
def answer(prefix):
    """What the example must print, according to the installed command."""
    output = run(prefix / "bin/kith", "eval", IRIS, "--holdout", "0.3", "-k", "10", "--json")
    correct = json.loads(output)["correct"]
    assert correct >= 40
    return f"{correct} of 45 correct\n"


def loads_libkith(program):
    return "libkith.so" in run("readelf", "--dynamic", program)


def test_find_package(prefix, answer, tmp_path):
    shutil.copy(HERE / "CMakeLists.txt", tmp_path)
    shutil.copy(EXAMPLES / "iris.c", tmp_path)
    build = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", build, "-G", "Ninja", CMAKE_PREFIX_PATH=prefix)
    run("cmake", "--build", build)

    assert f"kith_DIR:PATH={prefix}/" in (build / "CMakeCache.txt").read_text()
    assert run(build / "iris_shared", IRIS) == answer
    assert run(build / "iris_static", IRIS) == answer
    assert loads_libkith(build / "iris_shared")
    assert not loads_libkith(build / "iris_static")


@pytest.mark.parametrize("static", [[], ["--static"]], ids=["shared", "static"])
def test_pkg_config(libdir, answer, static, tmp_path):
    query = ["pkg-config", *static, "--cflags", "--libs", "kith"]
    flags = shlex.split(run(*query, PKG_CONFIG_LIBDIR=libdir / "pkgconfig"))
    source, program = shutil.copy(EXAMPLES / "iris.c", tmp_path), tmp_path / "iris"
    run("cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", *static, source, *flags, "-o", program)

    assert run(program, IRIS, LD_LIBRARY_PATH=libdir) == answer
    assert loads_libkith(program) == (not static)


def test_shared_library_exports_just_what_the_headers_declare(prefix, libdir):
    headers = "".join(path.read_text() for path in prefix.glob("include/kith/*.h"))
    declared = set(re.findall(r"^KITH_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", "--format=posix", libdir / "libkith.so")
    assert {line.split()[0] for line in symbols.splitlines()} == declared


@pytest.mark.parametrize(
    ("what", "path"),
    [
        ("man", "man/man1/kith.1"),
        ("bash", "bash-completion/completions/kith"),
        ("zsh", "zsh/site-functions/_kith"),
        ("zsh", "zsh/vendor-completions/_kith"),
    ],
)
def test_manual_page_and_completions_are_the_commands_own(prefix, what, path):
    (file,) = prefix.glob(f"share/{path}*")
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    assert content.decode() == run(prefix / "bin/kith", "--generate", what)
