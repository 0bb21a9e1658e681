"""The source keeps the rules that docs/architecture.md states. These tests only read it."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for folder in ("include", "src", "cli", "python")
    for path in sorted((ROOT / folder).rglob("*.[ch]"))
}
# From the bottom up.
LAYERS = ["base", "kernels", "index", "table", "schema", "transform", "model", "tasks"]
LAYERS += ["report", "io"]

TOKENS = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)


def under(*folders):
    found = {name: text for name, text in SOURCES.items() if name.startswith(folders)}
    assert found, folders
    return found


def code(text):
    """Without comments, strings and characters."""
    return TOKENS.sub(" ", text)


def includes(text):
    return re.findall(r'^#include "([^"]+)"', text, re.M)


def test_the_library_names_no_flag():
    """A page's style has custom properties, which are declared as --name: and used in var()."""
    pages = "".join(under("src/report/").values())
    properties = set(re.findall(r"(--[a-z][\w-]*):", pages))
    found = []
    for name, text in under("src/", "include/").items():
        words = " ".join(TOKENS.findall(text))
        flags = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", words))
        found += [(name, flag) for flag in flags - (properties if "/report/" in name else set())]
    assert found == []


def test_every_folder_is_a_layer():
    assert {name.split("/")[1] for name in under("src/")} == set(LAYERS)


def test_includes_point_down():
    upward = [
        (name, header)
        for name, text in under("src/").items()
        for header in includes(text)
        if header.split("/")[0] not in LAYERS[: LAYERS.index(name.split("/")[1]) + 1]
    ]
    assert upward == []


def test_only_the_systems_folder_and_the_readers_call_the_system():
    of_systems = r"#include <(sys/.*|unistd|fcntl|pthread|sched|signal|windows|locale|endian)\.h>"
    allowed = ("src/base/system/", "src/io/", "src/kernels/isas.c")
    found = [name for name, text in under("src/", "python/").items() if re.search(of_systems, text)]
    assert "src/base/system/windows/threads.c" in found
    assert [name for name in found if not name.startswith(allowed)] == []


def test_only_the_reports_call_what_libm_rounds_in_its_own_way():
    inexact = r"\b(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?)f?\("
    found = {name for name, text in under("src/").items() if re.search(inexact, code(text))}
    assert {name.split("/")[1] for name in found} == {"report"}


def test_the_schema_and_the_model_test_no_file_format():
    assert [
        name
        for name, text in under("src/schema/", "src/transform/", "src/model/").items()
        if "KITH_FORMAT_" in text and name != "src/model/file/version_1.c"
    ] == []


def dependencies(sources):
    """What each module, a .c with its .h, includes or calls among the others."""
    owners = {
        function: name[:-2]
        for name, text in sources.items()
        for function in re.findall(
            r"^(?!static)\w[^(){};=]*?(\w+)\([^{};]*\)\n\{", code(text), re.M
        )
    }
    modules = {name[:-2] for name in sources}
    graph = defaultdict(set)
    for name, text in sources.items():
        graph[name[:-2]] |= {f"src/{header[:-2]}" for header in includes(text)} & modules
        bodies = " ".join(re.findall(r"^\{.*?^\}", code(text), re.M | re.S))
        graph[name[:-2]] |= {owners[word] for word in re.findall(r"\w+", bodies) if word in owners}
    return {module: used - {module} for module, used in graph.items()}


def circle(sources):
    try:
        graphlib.TopologicalSorter(dependencies(sources)).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return None


def test_the_extension_counts_its_references_to_constants():
    """Python 3.12's headers make these macros take no reference, which 3.11 then loses."""
    assert [path for path, text in under("python/").items() if "Py_RETURN_" in text] == []


def test_the_schema_and_the_model_form_no_circle():
    assert circle(under("src/schema/", "src/transform/", "src/model/")) is None


@pytest.mark.parametrize("back", ['#include "a.h"\n', "static void g(void)\n{\n    a();\n}\n"])
def test_a_circle_is_found_by_an_include_or_a_call(back):
    sources = {"src/a.c": "void a(void)\n{\n    b();\n}\n", "src/b.c": "void b(void)\n{\n}\n"}
    assert circle(sources) is None
    sources["src/b.c"] += back
    assert set(circle(sources)) == {"src/a", "src/b"}


def defined_types(text):
    """`typedef struct x x;` only declares x. Its definition is the struct with a body."""
    text = code(text)
    tags = re.findall(r"^(?:typedef )?(?:struct|union|enum) (\w+) \{", text, re.M)
    while (flat := re.sub(r"\{[^{}]*\}", " ", text)) != text:
        text = flat
    names = [
        re.search(r"(\w+)\s*(?:\)?\(.*|\[.*|__attribute__.*)?$", typedef.strip(), re.S)[1]
        for typedef in re.findall(r"^typedef ([^;]*);", text, re.M)
        if not re.fullmatch(r"struct (\w+) \1", typedef)
    ]
    return {*tags, *names}


def test_no_type_name_has_two_meanings():
    """A header's type is defined nowhere else, and neither is any with the library's prefix."""
    places = defaultdict(list)
    for name, text in SOURCES.items():
        for type_name in defined_types(text):
            places[type_name].append(name)
    assert {"kith_model", "kith_matrix", "kith_write_fn"} <= set(places)
    assert {
        type_name: names
        for type_name, names in places.items()
        if len(names) > 1
        and (type_name.startswith("kith_") or any(name.endswith(".h") for name in names))
    } == {}
