"""The figure of `compare`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from linkassess._plots.triangles import on_log_axes

if TYPE_CHECKING:
    from linkassess._comparison import Portrait

# The hop plot ends where every graph has this share of its pairs.
SHOWN_PAIRS = 0.999


def comparison_figure(portraits: Mapping[Hashable, Portrait]) -> Figure:
    figure, panels = pyplot.subplots(2, 3, figsize=(12, 7), layout="constrained")
    degrees, closure, spectrum, distances, components, isolated = panels.flat
    lines = []
    for number, portrait in enumerate(portraits.values()):
        style: dict[str, Any] = {"color": f"C{number - 1}", "linewidth": 1.3, "linestyle": "-"}
        if number == 0:
            style |= {"color": "0.65", "linewidth": 4}
        at_least = portrait.nodes_by_degree[::-1].cumsum()[::-1]
        on_log_axes(
            degrees,
            at_least / max(portrait.row["nodes"], 1),
            "share of nodes with at least this degree",
            marker="",
            drawstyle="steps-pre",
            **style,
        )
        bins = portrait.closure_by_bin[portrait.closure_by_bin.index >= 2]
        closure.plot(bins.index * np.sqrt(2), bins, marker=".", **style)
        eigenvalues = portrait.eigenvalues()
        spectrum.plot(range(1, len(eigenvalues) + 1), eigenvalues, **style)
        lines += distances.plot(portrait.within, **style)
        sizes = pd.Series(portrait.component_sizes).value_counts().sort_index()
        on_log_axes(
            components, sizes, "components", color=style["color"], markersize=5 if number else 9
        )
        share = portrait.row["isolated"] / max(portrait.row["nodes"], 1)
        isolated.bar_label(
            isolated.barh(number, share, color=style["color"]), fmt="{:.1%}", padding=3
        )
        closure.set(xlabel="degree, in bins", ylabel=str(bins.name))

    if any(len(line.get_xdata()) for line in closure.lines):
        closure.set_xscale("log")
    closure.set_ylim(0)
    spectrum.set(xlabel="rank", ylabel="eigenvalue")
    furthest = max(portrait.within.searchsorted(SHOWN_PAIRS) for portrait in portraits.values())
    distances.set(xlabel="distance", ylabel="connected pairs within it", xlim=(0, furthest + 1))
    distances.axhline(0.9, color="0.8", linestyle=":", zorder=0)
    distances.yaxis.set_major_formatter(PercentFormatter(1))
    distances.xaxis.set_major_locator(MaxNLocator(integer=True))
    components.set(xlabel="nodes in a component")
    # A name's dollar signs are text.
    names = [str(name).replace("$", r"\$") for name in portraits]
    isolated.set(xlabel="isolated nodes", yticks=range(len(names)), yticklabels=names)
    isolated.set_xlim(0, max(1.2 * isolated.get_xlim()[1], 0.1))
    isolated.invert_yaxis()
    isolated.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(lines, names, loc="outside upper center", ncols=6, frameon=False)
    return figure
