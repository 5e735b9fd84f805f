"""Which pairs in a network share more neighbours than their degrees explain."""

from linkassess._assess import assess
from linkassess._assessment import Assessment, Diagnostics
from linkassess._comparison import Comparison, compare
from linkassess._convergence import Convergence, convergence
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
from linkassess._evaluation import evaluate, ppv_k
from linkassess._graph import BipartiteGraph, DiGraph, Graph
from linkassess._mixing import Mixing, mixing
from linkassess._models import (
    BTER,
    BipartiteBTER,
    ChungLu,
    Kronecker,
    Model,
    ReciprocalChungLu,
    load_model,
)
from linkassess._randomize import perturbation, randomize, samples
from linkassess._reading import read_bipartite, read_graph
from linkassess._similarity import Similarity, similarity
from linkassess._storage import load
from linkassess._triangles import (
    BipartiteClustering,
    Clustering,
    DirectedTriangles,
    clustering,
    directed_triangles,
    sample_triangles,
)
from linkassess._truth import GroundTruth

__all__ = [
    "BTER",
    "Assessment",
    "BipartiteBTER",
    "BipartiteClustering",
    "BipartiteGraph",
    "ChungLu",
    "Clustering",
    "Comparison",
    "Convergence",
    "DiGraph",
    "Diagnostics",
    "DirectedTriangles",
    "FileError",
    "Graph",
    "GroundTruth",
    "InputError",
    "InputTypeError",
    "Kronecker",
    "LinkAssessError",
    "MissingExtraError",
    "MissingFileError",
    "Mixing",
    "Model",
    "ReciprocalChungLu",
    "Similarity",
    "TooLargeError",
    "UnknownNodeError",
    "__version__",
    "assess",
    "clustering",
    "compare",
    "convergence",
    "directed_triangles",
    "evaluate",
    "load",
    "load_model",
    "mixing",
    "perturbation",
    "ppv_k",
    "randomize",
    "read_bipartite",
    "read_graph",
    "sample_triangles",
    "samples",
    "similarity",
]
