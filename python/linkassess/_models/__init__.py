"""Generative models. Each turns its parameters into a `plan`, from which the core draws edges."""

from linkassess._models.base import Model, load_model
from linkassess._models.bipartite_bter import BipartiteBTER
from linkassess._models.bter import BTER
from linkassess._models.chung_lu import ChungLu, ReciprocalChungLu
from linkassess._models.kronecker import Kronecker

__all__ = [
    "BTER",
    "BipartiteBTER",
    "ChungLu",
    "Kronecker",
    "Model",
    "ReciprocalChungLu",
    "load_model",
]
