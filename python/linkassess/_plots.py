"""Figures. This module needs Matplotlib, so it is imported only when one is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib import pyplot
from matplotlib.figure import Figure

if TYPE_CHECKING:
    from linkassess._mixing import Mixing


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
