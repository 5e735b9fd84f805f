"""Which pairs in a network share more neighbours than their degrees explain."""

from linkassess._assess import assess
from linkassess._assessment import Assessment, Diagnostics
from linkassess._core import VERSION as __version__
from linkassess._errors import (
    FileError,
    InputError,
    InputTypeError,
    LinkAssessError,
    MissingExtraError,
    MissingFileError,
    TooLargeError,
    UnknownNodeError,
)
from linkassess._graph import BipartiteGraph, DiGraph, Graph
from linkassess._mixing import Mixing, mixing
from linkassess._randomize import perturbation, randomize, samples
from linkassess._reading import read_bipartite, read_graph

__all__ = [
    "Assessment",
    "BipartiteGraph",
    "DiGraph",
    "Diagnostics",
    "FileError",
    "Graph",
    "InputError",
    "InputTypeError",
    "LinkAssessError",
    "MissingExtraError",
    "MissingFileError",
    "Mixing",
    "TooLargeError",
    "UnknownNodeError",
    "__version__",
    "assess",
    "mixing",
    "perturbation",
    "randomize",
    "read_bipartite",
    "read_graph",
    "samples",
]
