"""R's backbone and vegan. Unlike the other peers, they add nothing to this process's memory."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import linkassess as la

# Of the packages that have run.
R_VERSIONS: dict[str, str] = {}
# These would tie R's matrix products to an older processor.
R_ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
FEW_TRIALS = 5


@dataclass
class Backbone:
    seconds: float
    seconds_per_trial: float
    pvalues: np.ndarray


def run_backbone(graph: la.BipartiteGraph, trials: int) -> Backbone:
    # The peer allocates its large matrices anew in each trial; huge pages make that cheaper.
    environment = R_ENVIRONMENT | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    with tempfile.TemporaryDirectory() as folder:
        edges, pvalues = Path(folder, "edges"), Path(folder, "pvalues")
        np.column_stack(graph.to_scipy().nonzero()).astype(np.int32).tofile(edges)
        script = Path(__file__).with_name("backbone.R")
        # The first run warms up the memory allocator.
        command = ["Rscript", script, edges, pvalues, *map(str, (1, FEW_TRIALS, trials))]
        R_VERSIONS["backbone"], _, few, many = subprocess.check_output(
            command, env=environment, text=True
        ).split()
        slope = (float(many) - float(few)) / (trials - FEW_TRIALS)
        return Backbone(float(many), slope, np.fromfile(pvalues, np.float32))


def in_r(graph: la.BipartiteGraph, package: str, job: str, *amounts: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "edges")
        np.column_stack(graph._ends).astype(np.int32).tofile(edges)
        command = [
            "Rscript",
            Path(__file__).with_name("samplers.R"),
            edges,
            job,
            *map(str, amounts),
        ]
        R_VERSIONS[package], time = subprocess.check_output(
            command, env=R_ENVIRONMENT, text=True
        ).split()
    return float(time)
