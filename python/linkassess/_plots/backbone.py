"""The figure of a backbone: a matrix of its pairs, with related nodes side by side."""

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from linkassess._arrays import Floats
from linkassess._labels import Labels, Nodes

# More names could not be read.
MOST_NODES, LONGEST_NAME = 60, 30


def backbone_figure(pairs: Nodes, z: Floats, names: Labels) -> Figure:
    """If the nodes of `pairs` are too many, the strongest choose."""
    by_strength = pairs[np.argsort(-np.abs(z), kind="stable")].ravel()
    nodes, firsts = np.unique(by_strength, return_index=True)
    shown = np.sort(nodes[firsts.argsort()[:MOST_NODES]])
    is_shown = np.isin(pairs, shown).all(axis=1)
    rows, columns = shown.searchsorted(pairs[is_shown]).T
    matrix = np.zeros((len(shown), len(shown)))
    matrix[rows, columns] = matrix[columns, rows] = z[is_shown]
    order = np.arange(len(shown), dtype=np.int32)
    if len(shown) > 2:
        # A node resembles itself most, so the two of a lone pair have like rows.
        profiles = np.sign(matrix) + np.eye(len(shown))
        order = leaves_list(linkage(profiles, "average", "cosine", optimal_ordering=True))

    side = 4 + len(shown) / 8
    figure, axes = pyplot.subplots(figsize=(side + 1, side), layout="constrained")
    among = len(nodes) or len(names)
    title = f"{len(pairs):,} significant pair{'s' * (len(pairs) != 1)} among {among:,} nodes"
    axes.set_title(title + f"\nthe {len(shown)} in the strongest pairs" * (len(shown) < len(nodes)))
    # A label's dollar signs are text.
    texts = [_short(str(name)).replace("$", r"\$") for name in names[shown[order]]]
    axes.set_xticks(range(len(shown)), texts, rotation=90)
    axes.set_yticks(range(len(shown)), texts)
    if len(shown):
        most, cells = np.abs(matrix).max(), np.ma.masked_equal(matrix[np.ix_(order, order)], 0)
        image = axes.imshow(cells, cmap="RdBu_r", vmin=-most, vmax=most)
        figure.colorbar(image, label="z of the shared neighbours", shrink=0.8)
    return figure


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
