"""Figures of degrees, clustering and directed closure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

if TYPE_CHECKING:
    from linkassess._triangles.directed import DirectedTriangles

DOTS: dict[str, Any] = {"marker": "o", "markersize": 3, "linestyle": "", "markeredgewidth": 0}
# Okabe and Ito's colours, which the colour-blind can tell apart.
TRIANGLE_COLOURS = ["#0072B2", "#000000", "#E69F00", "#F0E442", "#D55E00", "#CC79A7", "#009E73"]


def on_log_axes(axes: Axes, by_degree: pd.Series[Any], ylabel: str, **style: Any) -> None:
    """Zeros have no place on such axes, and are left out."""
    shown = by_degree[(by_degree.index > 0) & (by_degree > 0)]
    axes.set(xlabel="degree", ylabel=ylabel)
    if len(shown):
        axes.loglog(shown, **(DOTS | style))


def _note_if_empty(panels: list[Axes]) -> None:
    for panel in panels:
        if not panel.lines:
            panel.text(0.5, 0.5, "0 for every degree", ha="center", transform=panel.transAxes)


def clustering_figure(
    nodes: pd.Series[int], by_degree: pd.Series[float] | None, by_bin: pd.DataFrame, title: str
) -> Figure:
    figure, (left, right) = pyplot.subplots(1, 2, sharex=True, figsize=(9, 4), layout="constrained")
    on_log_axes(left, nodes, "nodes", color="C0")
    bins = by_bin[by_bin["clustering"] > 0]
    middles = np.sqrt(bins.index.to_numpy() * bins["up_to"])
    if by_degree is not None:
        on_log_axes(right, by_degree, "clustering", color="C0", label="by degree")
    line = bins["clustering"].set_axis(middles)
    on_log_axes(right, line, "clustering", color="black", linestyle="-", label="by bin")
    if len(bins):
        # An interval that reaches 0 runs off the axes, and must not set their limits.
        limits = right.get_ylim()
        right.vlines(middles, np.maximum(bins["low"], limits[0]), bins["high"], color="black")
        right.set_ylim(limits[0], max(limits[1], 1.2 * bins["high"].max()))
        right.legend(frameon=False)
    _note_if_empty([left, right])
    figure.suptitle(title)
    return figure


def metamorphosis_figure(sides: Mapping[str, pd.DataFrame], title: str) -> Figure:
    figure, panels = pyplot.subplots(1, 2, sharex=True, figsize=(9, 4), layout="constrained")
    for panel, column in zip(panels, ["nodes", "metamorphosis"], strict=True):
        for number, (side, table) in enumerate(sides.items()):
            on_log_axes(panel, table[column], column, color=f"C{number}", label=side)
    if panels[0].lines:
        panels[0].legend(frameon=False)
    _note_if_empty(list(panels))
    figure.suptitle(title)
    return figure


def closure_figure(result: DirectedTriangles) -> Figure:
    figure, (degrees, bars) = pyplot.subplots(
        1, 2, figsize=(12, 4.5), width_ratios=[2, 3], layout="constrained"
    )
    for number, name in enumerate(result.by_degree.columns):
        on_log_axes(degrees, result.by_degree[name], "nodes", color=f"C{number}", label=name)
    if degrees.lines:
        degrees.legend(frameon=False)
    _note_if_empty([degrees])

    places = np.arange(len(result.wedges))
    for closure, offset, is_null in (
        (result.closure, -0.18, False),
        (result.null_closure, 0.22, True),
    ):
        bottoms = closure.cumsum(axis="columns") - closure
        for name, colour in zip(closure.columns, TRIANGLE_COLOURS, strict=True):
            style: dict[str, Any] = {"alpha": 0.45} if is_null else {"label": name}
            width = 0.3 if is_null else 0.44
            bars.bar(places + offset, closure[name], width, bottoms[name], color=colour, **style)
    shares = result.wedges / max(result.wedges.sum(), 1)
    bars.set_xticks(places, [f"{name}\n{share:.1%}" for name, share in shares.items()])
    tallest = max(
        table.sum(axis="columns").max() for table in (result.closure, result.null_closure)
    )
    bars.set(xlabel="type of wedge, and its share of all", ylabel="wedges that close")
    bars.set_ylim(0, 1.05 * tallest or 1)
    bars.yaxis.set_major_formatter(PercentFormatter(1))
    bars.set_title("observed, and with random directions (pale)", fontsize="medium")
    bars.legend(title="into", loc="upper left", bbox_to_anchor=(1, 1), frameon=False, reverse=True)
    figure.suptitle(f"Reciprocity {result.reciprocity:.3f}")
    return figure
