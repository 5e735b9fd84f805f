"""Rerun benchmarks, one at a time, and rewrite their tables in docs/.

python benches/run.py            all of docs/benchmarks.md
python benches/run.py NAME ...   only these; `scale` has the tables of docs/scaling.md

Needs Linux, the `bench` extra, LINKASSESS_DATA, and an Rscript with backbone and vegan.
"""

import subprocess
import sys
from pathlib import Path

USUAL = [
    "shapes",
    "processors",
    "reading",
    "decisions",
    "triangles",
    "against_samplers",
    "models",
    "stopping_rule",
    "against_backbone",
]

if __name__ == "__main__":
    names = sys.argv[1:] or USUAL
    if not set(names) <= {*USUAL, "scale"}:
        sys.exit(f"{__doc__}\nThe names are {', '.join(USUAL)} and scale.")
    for name in names:
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
