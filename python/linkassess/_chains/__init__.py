"""Random graphs with given degrees, and how long their chains must run."""
