"""Install linkassess into a clean environment outside the checkout, and run the README's example.

Each argument is `wheel`, `sdist` or `git`, which are built from this checkout, or a package's path.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = "assess examples/baskets.csv --layout baskets --top 6 --seed 1 -q"
# Nothing of the checkout may leak in.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYO3_PYTHON")
}


def package(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    if kind not in ("wheel", "sdist"):
        return Path(kind).resolve()
    command = [sys.executable, "-m", "build", f"--{kind}", "--outdir", folder / "dist", ROOT]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return next((folder / "dist").iterdir())


def check(kind, folder):
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(ROOT / "README.md", folder)

    def run(program, *arguments, check=True):
        command = [programs / program, *arguments]
        done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, text=True, capture_output=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    run("python", "-m", "pip", "install", "--no-compile", package(kind, folder))
    run("python", "-m", "doctest", "README.md")
    pairs = [
        line.split(",")[:3] for line in run("linkassess", *EXAMPLE.split()).stdout.splitlines()
    ]
    shown = [line.split()[:3] for line in (ROOT / "README.md").read_text("utf-8").splitlines()]
    assert len(pairs) == 7
    assert all(pair in shown for pair in pairs)
    for extra, option in {"plot": ["--plot", "a.png"], "excel": ["-o", "a.xlsx"]}.items():
        message = run("linkassess", *EXAMPLE.split(), *option, check=False).stderr
        assert f"pip install 'linkassess[{extra}]'" in message, message


if __name__ == "__main__":
    for kind in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            check(kind, Path(folder))
        print(f"{kind}: installs, and runs the example")
