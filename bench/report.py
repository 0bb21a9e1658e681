"""Markdown tables, and the chart, from measurements."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from measure import Measurement
from workloads import OTHER_DATA, Workload


@dataclass
class Result:
    workload: Workload
    shape: tuple[int, int, int]
    is_one_product: bool  # Whether a brute force is one dense matrix product.
    measurements: dict[str, Measurement]

    @property
    def ours(self) -> Measurement:
        return self.measurements["Kith"]

    @property
    def peers(self) -> dict[str, Measurement]:
        """Each library at its fastest, fastest first."""
        best: dict[str, Measurement] = {}
        for name, measured in sorted(self.measurements.items(), key=lambda item: item[1].seconds):
            best.setdefault(name.split()[0], measured)
        del best["Kith"]
        return best

    @property
    def ratio(self) -> float:
        """On other data, or to be just no slower, only peers with the right answer count."""
        is_strict = self.workload.target == 1 or self.workload in OTHER_DATA
        peers = self.peers.values()
        right = [peer for peer in peers if peer.is_right and is_strict]
        return min(peer.seconds for peer in right or peers) / self.ours.seconds


def duration(measured: Measurement) -> str:
    seconds = measured.seconds
    text = f"{seconds:.3g} s" if seconds >= 0.1 else f"{1e3 * seconds:.3g} ms"
    return text if measured.is_right else f"{text} (wrong)"


def megabytes(measured: Measurement) -> str:
    return f"{measured.peak_bytes / 1e6:,.0f} MB"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def comparison(results: list[Result], peak_8_bit: float) -> str:
    def row(result: Result) -> list[str]:
        n_rows, n_queries, n_columns = result.shape
        rate = n_rows * n_queries * n_columns / result.ours.seconds
        is_missed = result.ratio < result.workload.target
        return [
            f"`{result.workload.name}`",
            " × ".join(f"{size:,}" for size in result.shape),
            duration(result.ours),
            megabytes(result.ours),
            f"{rate / peak_8_bit:,.0%}" if result.is_one_product and peak_8_bit else "",
            ", ".join(f"{name} {duration(peer)}" for name, peer in result.peers.items()),
            f"**{result.ratio:.1f}**",
            f"{result.workload.target:g}" + (", missed" if is_missed else ""),
        ]

    sizes = "Rows × queries × columns"
    header = ["Workload", sizes, "Kith", "Memory", "Of peak", "Peers", "Ratio", "Target"]
    return table(header, map(row, results))


def engines(results: list[Result]) -> str:
    names = ["Kith", "Kith filter", "Kith kd_tree", "Kith scan"]

    def row(result: Result) -> list[str]:
        tried = [result.measurements.get(name) for name in names]
        best = min(measured.seconds for measured in tried if measured)
        times = [duration(measured) if measured else "" for measured in tried]
        return [f"`{result.workload.name}`", *times, f"{result.ours.seconds / best:.2f}"]

    return table(
        ["Workload", "auto", "filter", "KD-tree", "scan", "auto / best"], map(row, results)
    )


def growth(results: list[Result]) -> str:
    by_name = {result.workload.name: result.ours for result in results}

    def row(name: str) -> list[str]:
        base = by_name[f"{name}-base"]
        cells = [f"`{name}`", f"{duration(base)}, {megabytes(base)}"]
        for grown in by_name[f"{name}-rows"], by_name[f"{name}-queries"]:
            time, memory = grown.seconds / base.seconds, grown.peak_bytes / base.peak_bytes
            cells.append(f"{time:.1f} × the time, {memory:.1f} × the memory")
        return cells

    names = [name.removesuffix("-base") for name in by_name if name.endswith("-base")]
    return table(["Workload", "As above", "10 × the rows", "10 × the queries"], map(row, names))


def draw(results: list[Result], path: Path) -> None:
    ordered = sorted(results, key=lambda result: result.ratio)
    figure = Figure(figsize=(8, 0.9 + 0.3 * len(ordered)), layout="constrained")
    axes = figure.subplots()
    names, ratios = [r.workload.name for r in ordered], [r.ratio for r in ordered]
    labels = [f"{r.ratio:.1f}×  {duration(r.ours)}, vs {next(iter(r.peers))}" for r in ordered]
    axes.bar_label(axes.barh(names, ratios, color="#2a7ab0", height=0.65), labels, padding=4)
    axes.axvline(1, color="#333", linewidth=0.8)
    axes.set(xlim=(0, 1.55 * max(ratios)), xticks=[], ymargin=0.02)
    axes.set_title("How many times as fast as the fastest peer (the line)", loc="left")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    """As SVG that changes only with its figures."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kith"}):
        figure.savefig(path, metadata={"Date": None})
