import io
import os
import re
import subprocess
import sys
from pathlib import Path

import networkx
import pandas as pd
import pytest
from click.testing import CliRunner

import linkassess as la
from linkassess._cli import COMMANDS, main

BASKETS = Path(__file__).parents[1] / "examples" / "baskets.csv"
RATINGS = "user,film\n1,10\n1,20\n2,10\n2,20\n3,30\n3,40\n4,30\n"
FRIENDS = "from,to\na,b\nb,c\nc,d\nd,a\na,e\ne,f\nf,a\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ratings.csv").write_text(RATINGS)
    Path("friends.csv").write_text(FRIENDS)
    Path("films.csv").write_text('id,title\n10,"Up, Up"\n20,Down\n30,Down\n')


def run(arguments, command="assess", **options):
    return CliRunner().invoke(main, [command, *arguments.split()], **options)


def table_of(outcome):
    assert outcome.exit_code == 0, outcome.output
    return pd.read_csv(io.StringIO(outcome.stdout))


def test_a_pipe_gets_the_table_of_the_python_call():
    outcome = run("- --layout baskets --seed 1 --top 7", input=BASKETS.read_bytes())
    expected = la.assess(la.read_bipartite(BASKETS, layout="baskets"), rng=1).top(7)
    pd.testing.assert_frame_equal(table_of(outcome), expected, rtol=1e-12)
    assert "21 left nodes" in outcome.stderr
    assert "seed 1" in outcome.stderr


def test_names_replace_the_ids_that_have_one():
    outcome = run("ratings.csv --left film --right 0 --labels films.csv --all -q")
    assert table_of(outcome)[["source", "target"]].to_numpy().tolist() == [
        ["Up, Up", "Down (20)"],
        ["Down (30)", "40"],
    ]
    assert outcome.stderr == ""


@pytest.mark.parametrize("header", ["", "u,v", "gene1,gene2", "from,to", "userId,movieId"])
def test_overlapping_numbers_are_two_sides_only_under_a_header_that_says_so(header):
    Path("numbers.csv").write_text(f"{header}\n1,2\n2,3\n1,3\n")
    assert ("stands in both columns" in run("numbers.csv").stderr) == (header != "userId,movieId")


def test_names_come_from_the_column_that_is_headed_so():
    Path("films.csv").write_text("id,genre,Title\n10,War,Up\n20,War,Down\n99,War,Up\n")
    table = table_of(run("ratings.csv --left film --labels films.csv --top 1"))
    assert table.iloc[0, :2].tolist() == ["Up", "Down"]


def test_names_that_fit_the_other_side_are_refused_unless_the_side_is_given():
    Path("log.csv").write_text("order,item\n1,1\n2,1\n2,2\n3,2\n4,1\n")
    Path("items.csv").write_text("1,tea\n2,jam\n")
    assert "2 of 2 right nodes, but only 2 of 4 left" in run("log.csv --labels items.csv").stderr
    assert run("log.csv --labels items.csv --side left").exit_code == 0


def test_another_measure_lists_missing_links_and_hidden_edges_judge_it():
    graph = la.read_graph(path := BASKETS.with_name("proteins.tsv"))
    table = table_of(run(f"{path} --missing --measure adamic_adar"))
    expected = la.similarity(graph, "adamic_adar").top(9999).query("~linked").head(20)
    expected = expected.reset_index(drop=True)
    pd.testing.assert_frame_equal(table, expected)

    table = table_of(run(f"{path} --missing --hide 0.2 --measure lift --seed 3", "evaluate"))
    rest, hidden = la.hold_out(graph, 0.2, rng=3)
    rankings = {"z*": la.assess(rest, rng=3), "lift": la.similarity(rest, "lift")}
    pd.testing.assert_frame_equal(table, la.evaluate(rankings, hidden, missing=True).reset_index())


def test_a_node_is_found_by_id_or_name():
    Path("films.csv").write_text("20,Down\n")
    tables = [
        table_of(run(f"ratings.csv --side right --labels films.csv --seed 1 --node {node}"))
        for node in ("20", "Down")
    ]
    assert tables[0].equals(tables[1])
    assert tables[0][["source", "target"]].to_numpy().tolist() == [["Down", 10]]


@pytest.mark.parametrize(
    ("name", "read"),
    [("out.csv", pd.read_csv), ("out.tsv", pd.read_table), ("out.parquet", pd.read_parquet)],
)
def test_the_extension_picks_the_format(name, read):
    assert run(f"ratings.csv --seed 1 -o {name}").stdout == ""
    piped = table_of(run("ratings.csv --seed 1"))
    pd.testing.assert_frame_equal(read(name), piped, check_dtype=False)


@pytest.mark.parametrize(
    ("option", "query"),
    [("--undirected", "top"), ("--missing", "missing_links"), ("--spurious", "spurious_links")],
)
def test_an_undirected_graph_is_assessed(option, query):
    result = la.assess(la.read_graph("friends.csv"), method="hcb", rng=1)
    table = table_of(run(f"friends.csv {option} --method hcb --seed 1 --all"))
    pd.testing.assert_frame_equal(table, getattr(result, query)(99), check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "graph"),
    [
        ("ratings.csv", lambda: la.read_bipartite("ratings.csv")),
        ("friends.csv --bipartite", lambda: la.read_bipartite("friends.csv")),
        ("friends.csv --undirected", lambda: la.read_graph("friends.csv")),
        ("friends.csv --source to", lambda: la.read_graph("friends.csv")),
        ("friends.csv --directed", lambda: la.read_graph("friends.csv", directed=True)),
    ],
)
def test_randomize_writes_the_sample_of_the_python_call(arguments, graph):
    table = table_of(run(f"{arguments} --method es --seed 4", "randomize"))
    sample = la.randomize(graph(), method="es", rng=4)
    names = ["left", "right"] if isinstance(sample, la.BipartiteGraph) else ["source", "target"]
    pd.testing.assert_frame_equal(table, sample.edges().set_axis(names, axis="columns"))


def test_many_samples_go_to_one_table_or_to_a_file_each():
    arguments = "friends.csv --undirected -n 12 --rounds 9 --seed 1"
    expected = list(la.samples(la.read_graph("friends.csv"), 12, rounds=9, rng=1))
    table = table_of(run(arguments, "randomize"))
    run(arguments + " -o all.parquet", "randomize")
    run(arguments + " -o null-{}.tsv", "randomize")

    assert table.equals(pd.read_parquet("all.parquet"))
    assert table["sample"].unique().tolist() == list(range(1, 13))
    for (number, rows), sample in zip(table.groupby("sample"), expected, strict=True):
        assert rows.iloc[:, 1:].reset_index(drop=True).equals(sample.edges())
        assert la.read_graph(f"null-{number:02}.tsv").edges().equals(sample.edges())


def test_a_written_sample_reads_back_with_its_labels():
    Path("odd.csv").write_text('source,target\n"# 1",NA\n007,"a,""b"""\n7,Zoë\n', encoding="utf-8")
    graph = la.read_graph("odd.csv", directed=True)
    assert graph.n_nodes == 6
    run("odd.csv --directed -o out.csv", "randomize")
    assert la.read_graph("out.csv", directed=True).degrees("out").equals(graph.degrees("out"))


def test_randomize_names_the_left_side_and_draws_the_mixing():
    arguments = "ratings.csv --left film --labels films.csv --plot mixing.png"
    table = table_of(run(arguments, "randomize"))
    assert set(table["left"]) == {"Up, Up", "Down (20)", "Down (30)", "40"}
    assert Path("mixing.png").read_bytes().startswith(b"\x89PNG")


def test_each_node_gets_its_best_pairs():
    result = la.assess(la.read_bipartite(BASKETS, layout="baskets"), rng=1)
    table = table_of(run(f"{BASKETS} --layout baskets --seed 1 --each --top 2 --plot all.svg"))
    pd.testing.assert_frame_equal(table, result.neighbors(k=2), rtol=1e-12)
    assert "<svg" in Path("all.svg").read_text()


def test_the_backbone_is_a_table_or_a_named_graph():
    arguments = f"{BASKETS} --layout baskets --seed 1 --correction holm --alternative two-sided"
    result = la.assess(la.read_bipartite(BASKETS, layout="baskets"), rng=1)
    expected = result.backbone(correction="holm", alternative="two-sided")
    outcome = run(arguments, "backbone")
    pd.testing.assert_frame_equal(table_of(outcome), expected, rtol=1e-12)
    assert "Holm" in outcome.stderr

    Path("names.csv").write_text("gin,Gin & <Co>\n")
    run(arguments + " --labels names.csv -o out.graphml", "backbone")
    graph = networkx.read_graphml("out.graphml")
    assert (graph.number_of_edges(), graph.nodes["gin"]["label"]) == (len(expected), "Gin & <Co>")


def test_undecided_pairs_are_counted_even_when_quiet():
    arguments = f"{BASKETS} --layout baskets --seed 1 --n-resamples 20 --max-resamples 20 -q"
    undecided = table_of(run(arguments + " --undecided", "backbone"))
    assert f"leave {len(undecided)} pairs undecided" in run(arguments, "backbone").stderr


def test_evaluate_compares_z_star_with_the_measures():
    Path("truth.csv").write_text("node,group\ngin,1\ntonic,1\npasta,2\npesto,2\nunicorn,2\n")
    arguments = (
        f"{BASKETS} --layout baskets --truth truth.csv --measure cooccurrence --plot ppv.pdf"
    )
    table = table_of(run(arguments, "evaluate")).set_index("ranking")
    assert table["ppv_k"].to_dict() == {"z*": 1, "cooccurrence": 0}
    assert table["dropped_nodes"].tolist() == [1, 1]
    assert Path("ppv.pdf").read_bytes().startswith(b"%PDF")


def test_an_interrupted_write_leaves_the_old_file(monkeypatch):
    def write_half(_tables, file, _ending):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr("linkassess._formats.text.write_tables", write_half)
    Path("out.csv").write_text("old")
    assert run("ratings.csv -o out.csv").exit_code != 0
    assert Path("out.csv").read_text() == "old"
    assert {path.stem for path in Path().iterdir()} == {"films", "friends", "out", "ratings"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.csv", "absent.csv: no such file"),
        ("ratings.csv --left movie", "no column 'movie'; the columns are 'user', 'film'"),
        ("ratings.csv --node 99", "no node '99' on the left side"),
        ("ratings.csv --left film --labels films.csv --node Down", "[20, 30] are all named 'Down'"),
        ("ratings.csv --labels films.csv --side left", "none of the ids"),
        ("evaluate: ratings.csv", "give --truth, or --missing"),
        ("ratings.csv --labels ratings.csv", "line 3: the id '1' already has another name"),
        ("ratings.csv -o ./ratings.csv", "overwrite an input"),
        ("ratings.csv -o out.doc", ".csv, .tsv, .txt, .parquet"),
        ("ratings.csv -o nowhere/out.csv", "no folder"),
        ("ratings.csv --top 3 --all", "not both"),
        ("ratings.csv --top many", "'many'"),
        ("ratings.csv --n-resamples 0", "at least 1"),
        ("friends.csv", "'a' stands in both columns; say whether the graph is --bipartite"),
        ("friends.csv --directed", "cannot be assessed"),
        ("friends.csv --undirected --side right", "different kinds of graph"),
        ("friends.csv --missing --node a", "only one of"),
        ("friends.csv --undirected --node z", "no node 'z' in the graph"),
        ("ratings.csv --checkpoint out.csv -o out.csv", "same place"),
        ("ratings.csv --checkpoint ratings.csv", "not a checkpoint"),
        ("ratings.csv --scheduler nonsense://", "no Dask scheduler"),
        ("generate: kronecker --scale 8 -o parts --blocks parts/blocks.csv", "no folder"),
        ("generate: kronecker --scale 8 --scheduler head", "needs -o FOLDER"),
        ("clustering: friends.csv --scratch . --by degree", "--by degree does not go with"),
        ("backbone: ratings.csv --alpha 5", "above 0 and below 1"),
        ("backbone: ratings.csv --undecided -o out.graphml", ".csv, .tsv, .txt, .parquet"),
        ("evaluate: ratings.csv --truth friends.csv", "give the layout"),
        ("evaluate: ratings.csv --truth friends.csv --truth-layout pairs", "no true pair"),
        ("evaluate: ratings.csv --truth words.csv --truth-layout pairs", "--no-truth-header"),
        ("evaluate: ratings.csv --truth words.csv --truth-layout pairs --truth-header", "no true"),
        ("randomize: ids.csv", "'1' stands in both columns"),
        ("randomize: friends.csv --left 0 --directed", "--left and --directed are for different"),
        ("randomize: friends.csv --undirected --directed", "different kinds of graph"),
        ("randomize: ratings.csv --rounds -1", "rounds must be at least 0"),
        ("randomize: ratings.csv -n 0", "--n-samples"),
        ("randomize: ratings.csv --plot mixing.doc", ".png, .svg, .pdf"),
        ("randomize: ratings.csv -o ratings.csv", "overwrite an input"),
    ],
)
def test_a_mistake_is_one_line(arguments, words):
    Path("words.csv").write_text("a,b\nc,d\n")
    Path("ids.csv").write_text("1,1\n1,2\n2,1\n")
    command, _, arguments = arguments.rpartition(": ")
    outcome = run(arguments + " -q", command or "assess")
    assert outcome.exit_code != 0
    assert outcome.stdout == ""
    assert outcome.stderr.count("\n") == 1
    assert words in outcome.stderr
    assert Path("ratings.csv").read_text() == RATINGS


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_an_aligned_table_without_control_characters():
    Path("edges.csv").write_text("a\x1b[2J,1\nb,1\n")
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "linkassess", "assess", "edges.csv"]
    subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    assert os.read(screen, 1000).decode().splitlines() == [
        r"source    target  observed  expected   std    z  pvalue  rank",
        r"a\x1b[2J  b              1      1.00  0.00  0.0       1     1",
    ]
    os.close(screen)
    os.close(terminal)


def test_clustering_reads_an_undirected_graph_by_default():
    overall = table_of(run("friends.csv --header", "clustering"))
    assert overall[["triangles", "wedges"]].to_numpy().tolist() == [[1, 11]]
    overall = table_of(run("friends.csv --header --n-wedges 5", "clustering"))
    assert overall.set_index("estimate")["wedges"].to_dict() == {"value": 11, "low": 11, "high": 11}
    nodes = table_of(run("friends.csv --header --by node", "clustering"))
    assert nodes.query("triangles > 0")["node"].tolist() == ["a", "e", "f"]
    sampled = run("friends.csv --header --by bin --n-wedges 3 --seed 4", "clustering")
    graph = la.read_graph("friends.csv", header=True)
    expected = la.clustering(graph, n_wedges=3, rng=4).by_bin.reset_index()
    pd.testing.assert_frame_equal(table_of(sampled), expected, check_dtype=False)
    assert "seed 4" in sampled.stderr


def test_clustering_counts_the_butterflies_of_a_bipartite_graph():
    arguments = "ratings.csv --left film --right user --labels films.csv --by node"
    nodes = table_of(run(arguments, "clustering")).query("metamorphosis == 1")
    assert nodes["node"].tolist() == ["Up, Up", "Down (20)", "1", "2"]


def test_triangles_lists_types_closure_degrees_or_a_sample():
    def table(options):
        return table_of(run(f"friends.csv --header {options}", "triangles"))

    assert table("").query("triangles > 0")["triangle"].tolist() == ["cycle"]
    assert table("--closure").set_index("wedge").loc["path", "cycle"] == pytest.approx(3 / 9)
    assert table("--degrees")["out"].tolist() == [0, 5, 1]
    assert table("--sample 2").to_numpy().tolist() == [["a", "e", "f"]] * 2
    assert (
        "use `linkassess clustering`"
        in run("friends.csv --header --undirected", "triangles").stderr
    )


def test_generate_fits_saves_and_loads():
    fitted = "bter friends.csv --header --factor 20"
    model = la.BTER.fit(la.read_graph("friends.csv", header=True)).scaled(20)
    assert run(f"{fitted} -o model.json", "generate").stdout == ""
    for arguments in (fitted, "model.json"):
        outcome = run(f"{arguments} --seed 1 --blocks blocks.csv", "generate")
        assert table_of(outcome).equals(model.generate(rng=1).edges())
        assert "120 nodes" in outcome.stderr
    assert pd.read_csv("blocks.csv")["group"].tolist() == model.blocks(rng=1).tolist()


@pytest.mark.parametrize(
    ("arguments", "model"),
    [
        ("kronecker --scale 6 --noise 0.1 --directed", la.Kronecker(6, noise=0.1, directed=True)),
        (
            "bter --n-nodes 999 --mean-degree 5 --max-degree 40 --transitivity 0.2",
            la.BTER.ideal(n_nodes=999, mean_degree=5, max_degree=40, transitivity=0.2),
        ),
        (
            "bipartite-bter ratings.csv",
            la.BipartiteBTER.fit(la.read_bipartite(io.StringIO(RATINGS))),
        ),
    ],
)
def test_generate_gives_the_graph_of_the_python_call(arguments, model):
    outcome = run(f"{arguments} --seed 2 --plot figure.svg", "generate")
    assert (
        table_of(outcome).to_numpy().tolist() == model.generate(rng=2).edges().to_numpy().tolist()
    )
    assert Path("figure.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bter --n-nodes 5", "needs a FILE to fit, or --n-nodes, --mean-degree"),
        ("chung-lu", "needs a FILE"),
        ("bter ratings.csv --scale 3", "takes no --scale"),
        ("kronecker --scale 9 --factor 2", "--factor is for"),
        ("ratings.csv", "MODEL must be one of"),
        ("bter ratings.csv -o ratings.csv", "overwrite an input"),
    ],
)
def test_generate_names_a_mistake(arguments, message):
    outcome = run(arguments, "generate")
    assert outcome.exit_code
    assert message in outcome.stderr


def test_compare_takes_files_and_fits_models():
    run("kronecker --scale 7 --edge-factor 4 --seed 1 -o real.csv", "generate")
    assert table_of(run("real.csv", "compare"))["graph"].tolist() == [
        "real",
        "bter",
        "chung-lu",
        "kronecker",
    ]
    Path("kite.txt").write_text("1 2\n2 3\n3 1\n3 4\n")
    assert table_of(run("kite.txt", "compare"))["graph"].tolist() == ["real", "bter", "chung-lu"]
    table = table_of(run("real.csv real.csv --model bter --plot figure.png", "compare"))
    assert table.set_index("graph")["degree_ks"][["real", "real.csv"]].tolist() == [0, 0]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example_whose_options_exist(command):
    text = run("--help", command).stdout
    examples = re.findall(rf"^ +linkassess {command} .*", text, re.MULTILINE)
    options = set(re.findall(r" (--?[a-z][a-z-]*)", " ".join(examples)))
    known = {name for each in main.get_command(None, command).params for name in each.opts}
    assert examples
    assert options <= known


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--version"], {"numpy", "pandas"}),
        (["--help"], {"numpy", "pandas"}),
        (
            ["clustering", "friends.csv"],
            {"scipy", "matplotlib", "tqdm", "linkassess._links.result", "pyarrow.parquet"},
        ),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    script = (
        "import sys, linkassess._cli as cli; cli.main(standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    assert unwanted.isdisjoint(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet", ".graphml", ".net", ".konect"])
def test_a_written_graph_tells_the_next_command_that_it_has_two_sides(ending):
    assert run(f"ratings.csv --bipartite --rounds 0 -o graph{ending}", "randomize").exit_code == 0
    outcome = run("-", "clustering", input=Path(f"graph{ending}").read_bytes())
    assert table_of(outcome)["butterflies"].tolist() == [1]


def test_a_file_that_declares_directions_needs_no_option():
    run("friends.csv --directed --rounds 0 -o graph.graphml.gz", "randomize")
    assert "7 directed edges" in run("graph.graphml.gz", "randomize").stderr
    assert "7 undirected edges" in run("graph.graphml.gz", "clustering").stderr
