"""The examples in docstrings and pages print what they show."""

import doctest
import importlib
import re
import shutil
from pathlib import Path

import pytest

import linkassess as la
from linkassess._cli import main
from linkassess._cli.output import aligned

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


@pytest.mark.parametrize(
    "module",
    [
        "_links.assess",
        "_comparison",
        "_models.bter",
        "_models.chung_lu",
        "_models.kronecker",
        "_rankings.evaluation",
        "_rankings.similarity",
        "_triangles",
        "_rankings.truth",
        "_graph.bipartite",
        "_graph.one_mode",
        "_chains.mixing",
        "_chains.randomize",
        "_reading",
    ],
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(
        importlib.import_module(f"linkassess.{module}"), optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert attempted
    assert not failed


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_examples")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```pycon" in text])
def test_pages(page):
    failed, attempted = doctest.testfile(
        str(ROOT / page),
        module_relative=False,
        encoding="utf-8",
        optionflags=doctest.NORMALIZE_WHITESPACE,
    )
    assert attempted
    assert not failed


@pytest.mark.usefixtures("beside_examples")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```console" in text])
def test_commands_print_what_pages_show(page, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    sessions = "".join(re.findall(r"```console\n(.*?)```", PAGES[page], re.DOTALL))
    for command in sessions.split("$ linkassess ")[1:]:
        arguments, _, shown = command.partition("\n")
        main(arguments.split(), standalone_mode=False)
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_the_readme_shows_the_output_of_the_example():
    graph = la.read_bipartite(ROOT / "examples/baskets.csv", layout="baskets")
    table = aligned(la.assess(graph, rng=1).top(6))
    assert table in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_tables_have_one_width(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for table in re.findall(r"(?:^\|.*\n)+", PAGES[page], re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table
