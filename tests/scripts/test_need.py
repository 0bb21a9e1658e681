"""scripts/need, on a PATH that holds only stand-ins for the system's tools."""

import shutil
import subprocess
from pathlib import Path

import pytest

NEED = Path(__file__).parents[2] / "scripts" / "need"
INSTALL = "apt-get install -qq --no-install-recommends --no-remove"
DPKG_QUERY = """
case $3 in
present) printf '[installed]' ;;
removed) printf '[config-files]' ;;
*) exit 1 ;;
esac
"""


class System:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "log"
        self.log.touch()
        (folder / "env").symlink_to(shutil.which("env"))
        self.add("id", "echo 0")
        self.add("dpkg-query", DPKG_QUERY)
        self.add("apt-get", 'echo apt-get "$@" >>"$LOG"')

    def add(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def need(self, *packages):
        environment = {"PATH": str(self.folder), "LOG": str(self.log)}
        return subprocess.run([NEED, *packages], env=environment, capture_output=True, text=True)

    @property
    def calls(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


def test_is_silent_when_nothing_is_missing(system):
    run = system.need("present")
    assert (run.returncode, run.stdout, run.stderr, system.calls) == (0, "", "", [])


def test_names_and_installs_only_what_is_missing(system):
    run = system.need("absent", "present", "removed")
    assert (run.returncode, run.stderr) == (0, "Installing missing packages: absent removed\n")
    assert system.calls == ["apt-get update -qq", f"{INSTALL} absent removed"]


@pytest.mark.parametrize(("failing", "status"), [("update", 0), ("install", 1)])
def test_fails_only_if_the_install_does(system, failing, status):
    system.add("apt-get", f'[ "$1" != {failing} ]')
    assert system.need("absent").returncode == status


def test_uses_sudo_unless_root(system):
    system.add("id", "echo 1000")
    system.add("sudo", 'echo sudo >>"$LOG"; "$@"')
    assert system.need("absent").returncode == 0
    assert system.calls == ["sudo", "apt-get update -qq", "sudo", f"{INSTALL} absent"]


def test_says_what_to_run_without_sudo(system):
    system.add("id", "echo 1000")
    run = system.need("absent")
    assert (run.returncode, system.calls) == (1, [])
    assert "apt-get install absent" in run.stderr


def test_only_names_the_packages_without_apt(system):
    (system.folder / "apt-get").unlink()
    run = system.need("absent", "present")
    assert run.returncode == 0
    assert "absent present" in run.stderr


def test_a_check_names_what_is_missing_and_installs_nothing(system):
    run = system.need("--check", "absent", "present")
    assert (run.returncode, system.calls) == (1, [])
    assert run.stderr == "Packages are missing: absent\nInstall them with: make deps\n"
    assert system.need("--check", "present").returncode == 0


@pytest.mark.parametrize(
    ("target", "installs"),
    [("all", False), ("install", False), ("deps", True), ("demo", True), ("test", True)],
)
def test_only_some_make_targets_install_packages(target, installs):
    plan = subprocess.check_output(["make", "--dry-run", target], cwd=NEED.parents[1], text=True)
    calls = [line for line in plan.splitlines() if line.startswith("scripts/need")]
    assert calls
    assert any("--check" not in call for call in calls) == installs
