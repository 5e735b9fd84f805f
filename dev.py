"""Set up .venv, build linkassess into it, and run one task.

python3 dev.py example   assess the example baskets
python3 dev.py test      run the Rust and Python tests
python3 dev.py lint      run rustfmt, clippy, ruff, mypy and stubtest
python3 dev.py wheel     build a wheel, and try it in a clean environment
python3 dev.py sources   the same for an sdist, and for the last commit by its git URL
python3 dev.py bench     rerun the benchmarks, and rewrite docs/benchmarks.md
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

# For each task: what to install, and what to run.
TASKS = {
    "example": (
        ".",
        ["python -m linkassess assess examples/baskets.csv --layout baskets --top 6 --seed 1"],
    ),
    "test": (".[test]", ["cargo test --locked", "python -m pytest --numprocesses 2"]),
    "wheel": ("build", ["python tests/install.py wheel"]),
    "sources": ("build", ["python tests/install.py sdist git"]),
    "bench": (".[bench]", ["python benches/run.py"]),
    "lint": (
        ".[test,lint]",
        [
            "cargo fmt --all --check",
            "cargo clippy --locked --workspace --all-targets -- --deny warnings",
            "python -m ruff format --check",
            "python -m ruff check",
            "python -m mypy",
            "python -m mypy.stubtest --mypy-config-file pyproject.toml linkassess._core",
        ],
    ),
}


def run(command: list[str]) -> None:
    program = PYTHON if command[0] == "python" else command[0]
    environment = {**os.environ, "PYO3_PYTHON": PYTHON}
    if status := subprocess.call([program, *command[1:]], cwd=ROOT, env=environment):
        sys.exit(status)


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, commands = TASKS[sys.argv[1]]
    if not Path(PYTHON).exists():
        venv.create(VENV, with_pip=True)
    print("Setting up .venv; the first time takes a minute.", file=sys.stderr)
    run(["python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement])
    for command in commands:
        run(command.split())


if __name__ == "__main__":
    main()
