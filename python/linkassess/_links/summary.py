"""An assessment in words, for the methods section of a paper."""

from linkassess import _core
from linkassess._links.backbone import Verdict
from linkassess._links.schedule import Schedule

CHAINS = {
    "global": "the global curveball algorithm",
    "hcb": "the curveball algorithm",
    "scb": "the curveball algorithm",
    "es": "edge switching",
}
ALTERNATIVES = {
    "greater": "one-sided, for more shared neighbours than expected",
    "less": "one-sided, for fewer shared neighbours than expected",
    "two-sided": "two-sided",
}
CORRECTIONS = {
    "none": "no correction",
    "bonferroni": "the Bonferroni correction",
    "holm": "the Holm correction",
    "fdr_bh": "the Benjamini-Hochberg correction (fdr_bh)",
    "fdr_by": "the Benjamini-Yekutieli correction (fdr_by)",
}


def summary_of(verdict: Verdict, schedule: Schedule, first_samples: int, seed: int) -> str:
    space, criteria = verdict.null.observation.space, verdict.criteria
    graph = (
        f"{'a bipartite' if space.side else 'an undirected'} graph of {space.graph.n_edges:,} edges"
    )
    samples = f"{first_samples:,} samples"
    if verdict.samples > first_samples:
        samples += f", extended to {verdict.samples:,} for the tests,"
    return (
        f"We compared the number of shared neighbours of each pair among the {space.describe()} "
        f"of {graph} with the fixed degree sequence model (FDSM): the uniform distribution over "
        f"all simple graphs with the same degrees. With linkassess {_core.VERSION} and seed "
        f"{seed}, we drew {samples} by {CHAINS[schedule.method]}, after a burn-in of "
        f"{schedule.burn_in:,} rounds and {schedule.thinning:,} rounds apart, and pooled the null "
        f"distributions of pairs with equal degrees. The tests were "
        f"{ALTERNATIVES[criteria.alternative]}. At a level of {criteria.alpha:g}, with "
        f"{CORRECTIONS[criteria.correction]} for all {space.n_pairs:,} pairs, the significant "
        f"pairs numbered {verdict.n_kept:,}, and the undecided ones {verdict.n_undecided:,}."
    )
