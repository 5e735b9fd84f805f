"""The largest eigenvalues of an adjacency matrix."""

from typing import Any

import numpy as np

from linkassess._arrays import Floats, starts_of

TOLERANCE, DENSE_NODES = 1e-3, 300


def leading_eigenvalues(matrix: Any, count: int) -> Floats:
    """Falling. Components go one by one, since Lanczos' method misses repeats among them."""
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import eigsh

    n_components, components = connected_components(matrix, directed=False)
    # No eigenvalue exceeds the root of the most walks of two steps from one node.
    bounds = np.zeros(n_components)
    np.maximum.at(bounds, components, np.sqrt(matrix @ np.diff(matrix.indptr)))
    sizes, order = np.bincount(components), np.argsort(components, kind="stable")
    starts, values = starts_of(sizes), np.zeros(0)
    for at in np.argsort(-bounds):
        if len(values) == count and bounds[at] <= values[-1] * (1 + TOLERANCE):
            break
        nodes = order[starts[at] : starts[at] + sizes[at]]
        part = matrix[nodes][:, nodes].astype(float)
        if len(nodes) <= DENSE_NODES:
            found = np.linalg.eigvalsh(part.toarray())
        else:
            start = np.random.default_rng(0).random(len(nodes))
            found = eigsh(
                part, count, which="LA", v0=start, tol=TOLERANCE, return_eigenvectors=False
            )
        values = np.sort(np.append(values, found))[::-1][:count]
    return values
