"""The manual page as man shows it, and completion as real shells do it on a terminal."""

import contextlib
import os
import pty
import re
import subprocess

import pytest
from test_usage import COMMANDS, flags_in_help

# What is typed, and the arguments that it must become. The folder holds "my pets.csv".
KEYS = [
    ("sea\t", "search"),
    ("help tu\t", "help|tune"),
    ("--gen\tz\t", "--generate|zsh"),
    ("eval my\t--weights di\t", "eval|my pets.csv|--weights|distance"),
    ("eval a --metric=cos\t", "eval|a|--metric=cosine"),
    ("tune a --metric cosine,man\t", "tune|a|--metric|cosine,manhattan"),
    ("predict a b -o my\t", "predict|a|b|-o|my pets.csv"),
    ("predict a --quiet my\t", "predict|a|--quiet|my pets.csv"),
    ("predict a b --prob\t", "predict|a|b|--proba"),
    ("search a b --prob\t", "search|a|b|--prob"),
    ("search a -k my\t", "search|a|-k|my"),
]
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source functions/_kith"),
    # By default, zsh takes a tab with more keys behind it for pasted text.
    "zsh": (
        ["zsh", "-f", "-i"],
        "fpath+=$PWD/functions; autoload compinit; compinit -uD; zstyle '*' insert-tab false",
    ),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_choices_and_files(kith, shell, tmp_path):
    command, setup = SHELLS[shell]
    (tmp_path / "my pets.csv").touch()
    (tmp_path / "functions").mkdir()
    (tmp_path / "functions/_kith").write_text(kith.run("--generate", shell)[0])
    lines = [setup, """kith() { local IFS='|'; echo "$*" >>typed; }"""]
    lines += [f"kith {keys}" for keys, _ in KEYS]

    ours, theirs = pty.openpty()
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "dumb"},
        start_new_session=True,
    ):
        os.close(theirs)
        os.write(ours, "\n".join([*lines, "exit", ""]).encode())
        with contextlib.suppress(OSError):  # the end of a terminal's output is an error
            while os.read(ours, 4096):
                pass
    os.close(ours)
    typed = (tmp_path / "typed").read_text().splitlines()
    assert typed == [expected for _, expected in KEYS]


def test_each_shell_offers_the_flags_of_the_help(kith):
    bash, zsh = (kith.run("--generate", shell)[0] for shell in SHELLS)
    for command in COMMANDS:
        flags = set(flags_in_help(kith, command))
        assert set(re.search(rf" {command}:-\*\) words='(.*)'", bash)[1].split()) == flags
        specifications = zsh.split(f"\n{command})\n")[1].split(";;")[0]
        offered = re.findall(r"^ +'(?:\(.*?\))?([-a-z]+)", specifications, re.MULTILINE)
        assert set(offered) == flags | {"-o", "-q", "-v", "-h"}


def test_the_manual_page_has_every_flag_and_example(kith):
    result = subprocess.run(
        ["groff", "-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=120n"],
        input=kith.run("--generate", "man")[0],
        capture_output=True,
        encoding="utf-8",
    )
    assert (result.returncode, result.stderr) == (0, "")
    for command in COMMANDS:
        for flag in flags_in_help(kith, command):
            assert re.search(rf"^ +(-\w, )?{flag}\b", result.stdout, re.MULTILINE), flag
        for example in kith.run(command, "--help")[0].split("Examples:\n")[1].splitlines():
            assert example in result.stdout
    assert re.search(r"--proba\n.*\n +For predict\.\n", result.stdout)
