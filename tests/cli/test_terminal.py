import contextlib
import fcntl
import os
import pty
import re
import signal
import struct
import termios
import time

import numpy as np
import pytest

BAR = r"\rsearching \[[#.]+\] +\d+%"


def open_terminal(n_columns=80):
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, n_columns, 0, 0))
    return screen, device


def read_to_end(descriptor):
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
        while chunk := os.read(descriptor, 1 << 16):
            shown += chunk
    os.close(descriptor)
    return shown.decode()


def stderr_of_long_search(kith, channel, *flags):
    """Pauses the search again and again, so that it is long work on any machine."""
    reading, writing = channel
    np.save(kith.folder / "rows", np.random.default_rng(0).random((1500, 16)))
    job = ("search", "rows.npy", "-k", 1, "--metric", "minkowski", "--p", 1.5, "--threads", 1)
    with kith.start(*job, *flags, "-o", "out.csv", stderr=writing) as process:
        os.close(writing)
        for _ in range(20):
            time.sleep(0.01)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.05)
            process.send_signal(signal.SIGCONT)
        shown = read_to_end(reading)
    assert process.returncode == 0
    return shown


@pytest.mark.parametrize("n_columns", [50, 120])
def test_the_bar_fits_the_terminal_and_is_erased(kith, n_columns):
    shown = stderr_of_long_search(kith, open_terminal(n_columns))
    assert re.search(BAR, shown)
    *frames, blank, rest = shown.rsplit("\n", 1)[1].split("\r")
    assert max(map(len, frames)) < n_columns
    assert (blank, rest) == (" " * len(frames[-1]), "")


def test_no_bar_when_quiet_or_off_a_terminal(kith):
    assert stderr_of_long_search(kith, open_terminal(), "--quiet") == ""
    assert "\r" not in stderr_of_long_search(kith, os.pipe())


def test_a_line_break_in_a_cell_is_escaped_on_a_terminal(kith):
    table = kith.write("t.csv", ["x", "label"], [[1, "a\nb"], [5, "c"]])
    screen, device = open_terminal()
    kith.run("predict", table, table, "-k", 1, stdout=device)
    os.close(device)
    assert read_to_end(screen).split() == ["prediction", r'"a\x0ab"', "c"]
