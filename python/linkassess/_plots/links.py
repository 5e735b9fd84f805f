"""Figures of chains, null models and rankings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

if TYPE_CHECKING:
    from linkassess._arrays import Floats
    from linkassess._chains.mixing import Mixing
    from linkassess._rankings.convergence import Convergence

DENSITY_BINS = 100


def mixing_figure(mixing: Mixing) -> Figure:
    shown = slice(0, max(2 * mixing.burn_in, 10))
    by_round, sentinels = mixing.by_round.loc[shown], mixing.sentinels.loc[shown]
    figure, axes = pyplot.subplots(3, sharex=True, figsize=(7, 7), layout="constrained")
    perturbation, theta, drift = axes

    perturbation.plot(by_round["perturbation"], color="black")
    perturbation.set(ylabel="perturbation", ylim=(0, 1.05))
    theta.plot(by_round["theta"], color="black")
    theta.axhline(1, color="grey", linewidth=0.8)
    theta.set(ylabel="theta", ylim=(0, None))
    if by_round["theta"].isna().all():
        note = "no pairs with equal degrees vary"
        theta.text(0.5, 0.5, note, ha="center", transform=theta.transAxes)

    kinds = sentinels.columns.get_level_values("kind")
    for number, kind in enumerate(kinds.unique()):
        lines = drift.plot(sentinels.loc[:, kinds == kind], color=f"C{number}", linewidth=0.7)
        lines[0].set_label(kind)
    drift.axhspan(-1, 1, color="0.9")
    drift.set_yscale("symlog", linthresh=1)
    drift.set(xlabel="round", ylabel="sentinels, in SD from plateau", xlim=(0, by_round.index[-1]))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)

    for panel in axes:
        panel.axvline(mixing.burn_in, color="grey", linestyle="--")
    pace = f"burn-in {mixing.burn_in:,} rounds (dashed), thinning {mixing.thinning:,}"
    figure.suptitle(f"Mixing of {mixing.method!r}: {pace}")
    return figure


def null_figure(null: pd.Series[float], row: pd.Series[Any]) -> Figure:
    figure, axes = pyplot.subplots(figsize=(6, 4), layout="constrained")
    edges = np.arange(null.index[0], null.index[-1] + 2) - 0.5
    axes.stairs(null, edges, fill=True, color="0.7", label="null model")
    axes.axvline(row["observed"], color="C3", label=f"observed: {row['observed']:,}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="shared neighbours", ylabel="probability")
    title = f"{row['source']} and {row['target']}\nz = {row['z']:.1f}, p = {row['pvalue']:.2g}"
    # A label's dollar signs are text.
    axes.set_title(title, parse_math=False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def excess_figure(expected: Floats, observed: Floats, pairs: Floats) -> Figure:
    """Each point stands for some `pairs`. They may be billions, so it shows their density."""
    figure, axes = pyplot.subplots(figsize=(6, 5), layout="constrained")
    top = max(observed.max(initial=1), expected.max(initial=1)) * 1.1
    steps = np.expm1(np.linspace(0, np.log1p(top), DENSITY_BINS))
    # Counts are whole, so no row of bins may lie between two of them.
    rows = np.unique(np.round(np.append(steps, top + 1))) - 0.5
    density, _, _ = np.histogram2d(observed, expected, [rows, steps], weights=pairs)
    scale = LogNorm(1, max(density.max(), 10))
    mesh = axes.pcolormesh(steps, rows, np.ma.masked_equal(density, 0), norm=scale, rasterized=True)
    figure.colorbar(mesh, label="pairs")
    axes.plot(steps, steps, color="C3", linewidth=1, label="as expected")
    for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
        set_scale("function", functions=(np.log1p, np.expm1))
        axis.set_ticks(
            [0, *(t for power in range(10) for t in (10**power, 3 * 10**power) if t <= top)]
        )
        axis.set_major_formatter("{x:,.0f}")
    axes.set(
        xlabel="expected shared neighbours", ylabel="observed", xlim=(0, top), ylim=(-0.5, top)
    )
    axes.legend(loc="lower right", frameon=False)
    return figure


def convergence_figure(convergence: Convergence) -> Figure:
    figure, panels = pyplot.subplots(1, 2, sharey=True, figsize=(8, 3.5), layout="constrained")
    curves = {"samples": convergence.by_samples, "rounds from the input": convergence.by_rounds}
    for panel, (name, curve) in zip(panels, curves.items(), strict=True):
        panel.plot(curve, "o-", color="black", markersize=4)
        panel.set(xlabel=name, xlim=(curve.index[0] * 0.8 - 0.1, max(curve.index[-1], 1) * 1.3))
        panel.set_xscale("symlog", linthresh=1, linscale=0.3)
        panel.xaxis.set_major_formatter("{x:,.0f}")
    panels[0].set(ylabel="PPV$_k$", ylim=(0, max(0.01, *map(max, curves.values())) * 1.1))
    panels[1].axvline(max(convergence.burn_in, 1), color="grey", linestyle="--", label="burn-in")
    panels[1].legend(loc="lower left", frameon=False)
    return figure
