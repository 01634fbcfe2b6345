"""Draws the result of the race."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure


def draw(speedups: dict[str, float], path: Path) -> None:
    """Save a bar for each table, of how many times faster we are."""
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(speedups), list(speedups.values()), color="#00add8"), fmt="%.1f", padding=3)
    axes.axvline(1, color="#444444", linewidth=1, linestyle="--")
    axes.invert_yaxis()
    axes.set_xlabel("times faster than Rust Vortex 0.97.0, as the geometric mean of a table's cases")
    axes.spines[["top", "right"]].set_visible(False)
    # Equal figures give an equal, small file.
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "race"}):
        figure.savefig(path, metadata={"Date": None})
