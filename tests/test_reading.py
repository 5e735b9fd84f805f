import bz2
import gzip
import io
import logging
import lzma
import zipfile

import pytest

import linkassess as la
from graphs import edge_set

EDGES = {("ann", "x"), ("ann", "y"), ("bob", "x")}
MATRIX_EDGES = {("a", "x"), ("b", "x"), ("b", "y")}


def read(text, **options):
    """In `text`, a slash between spaces ends a line."""
    return la.read_bipartite(io.BytesIO(text.replace(" / ", "\n").encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        "ann,x / ann,y / bob,x\n",
        "ann;x / ann;y / bob;x",
        "ann\tx\r\nann\ty\r\nbob\tx\r\n",
        "ann x\rann y\rbob x",
        "  ann   x  / \n / ann \t y / bob x ",
        "\ufeffann , x / , / ann,y, / bob,x,,",
        '"ann", "x" / "ann","y"  / bob,x',
        '"ann" "x" / "ann"  y / bob x',
        "# note, with a comma / %another / ann,x / # note / ann,y / % / bob,x",
        "sep=| / ann|x / ann|y / bob|x",
        "ann|x / ann|y / bob|x",
        "ann x {'a': 1, 'b': 2} / ann y {'a': 1, 'b': 2} / bob x {'a': 1, 'b': 2}",
        "Source,TARGET / ann,x / ann,y / bob,x",
        "Sales 2020, / , / source,target / ann,x / ann,y / bob,x",
        "ann,x,1 / ann,y, / bob,x / ann,x,3",
    ],
)
def test_one_edge_list_saved_in_many_ways(text):
    assert edge_set(read(text)) == EDGES


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("1::1193::5 / 2::1193::3", {"sep": "::"}, {(1, 1193), (2, 1193)}),
        (
            "Sales 2020 / \n / n,User,Item / 1,ann,x",
            {"left": "item", "right": "USER"},
            {("x", "ann")},
        ),
        ("user,item / ann,x", {"left": "item"}, {("x", "ann")}),
        ("a,A,b / 1,2,3", {"left": "A", "right": "b"}, {(2, 3)}),
        ("1,2,3 / 4,5,6", {"left": 2, "right": 0}, {(3, 1), (6, 4)}),
        ("user,item / ann,1 / bob,2", {}, {("ann", 1), ("bob", 2)}),
        ("My survey / user,item / ann,1 / bob,2", {}, {("ann", 1), ("bob", 2)}),
        ("My survey / user,item / ann,x", {"header": True}, {("ann", "x")}),
        ('"user" "item" / "1" "ann" "x" / "2" "bob" "y"', {}, {("ann", "x"), ("bob", "y")}),
        ('"u"\t"i" / "7"\t"ann"\t"x"', {"left": "i"}, {("x", "ann")}),
        ("a x {} / b x {'weight': 1, 'c': 2}", {}, {("a", "x"), ("b", "x")}),
        ('a\t"Heroes / b\tx / a\t12"', {}, {("a", '"Heroes'), ("b", "x"), ("a", '12"')}),
        ('source,target / "a \nb",m / "a \nb",k', {}, {("a \nb", "m"), ("a \nb", "k")}),
        ("#rust ann / py bob", {"header": False}, {("#rust", "ann"), ("py", "bob")}),
        ("#rust,ann / #go,ann", {"header": False}, {("#rust", "ann"), ("#go", "ann")}),
        (
            "#a,#b / #c / d,#a",
            {"layout": "baskets"},
            {("#a", 0), ("#b", 0), ("#c", 1), ("d", 2), ("#a", 2)},
        ),
        ("% note\r\n" * 99 + "1 2", {}, {(1, 2)}),
        ("ann,1 / bob,2", {}, {("ann", 1), ("bob", 2)}),
        ("a,x / b,y", {"header": False}, {("a", "x"), ("b", "y")}),
        ("a,x / b,y", {"header": True}, {("b", "y")}),
        ("1 1\t5 / 1 2\t5 / 2 1\t5", {}, {(1, 1), (1, 2), (2, 1)}),
        ("Zoe\u0308,1 / Zo\u00eb,2", {}, {("Zoe\u0308", 1), ("Zoe\u0308", 2)}),
        ("#note / #user,item / a,x", {"header": True}, {("a", "x")}),
        ("#user,item / a,x", {"left": "item"}, {("x", "a")}),
        ("#rust,x / c,y", {"header": False}, {("#rust", "x"), ("c", "y")}),
        ("ann C# / bob C / cy C#", {}, {("ann", "C#"), ("bob", "C"), ("cy", "C#")}),
        ("ann x / #rust x / # note", {}, {("ann", "x"), ("#rust", "x")}),
        ("9007199254740993 5 / 9007199254740992 5", {}, {(2**53 + 1, 5), (2**53, 5)}),
        ("99999999999999999999 5 / 1 5", {}, {("99999999999999999999", 5), ("1", 5)}),
        ("a;x;3,5 / b;x;3,4 / c;x;0", {"weight": 2, "min_weight": 3.5}, {("a", "x")}),
        ("a,x,0 / b,x,1e-3", {"weight": 2}, {("b", "x")}),
        ("a,x,0 / b,x,-1 / c,x,-3", {"weight": 2, "min_weight": -2}, {("b", "x")}),
        ("a,b,,a / \n / b ,", {"layout": "baskets"}, {("a", 0), ("b", 0), ("b", 1)}),
        (
            "cream cheese / cream cheese ,tea",
            {"layout": "baskets"},
            {("cream cheese", 0), ("cream cheese", 1), ("tea", 1)},
        ),
        ("5 6 7 / 6", {"layout": "baskets"}, {(5, 0), (6, 0), (7, 0), (6, 1)}),
        ("u 1 2 / v / w 2", {"layout": "adjacency"}, {(1, "u"), (2, "u"), (2, "w")}),
    ],
)
def test_edges_are_found(text, options, edges):
    assert edge_set(read(text, **options)) == edges


def test_labels_stay_as_they_are():
    labels = ["NA", "null", "nan", "007", "7", "Zoë", "Smith, J.", 'a "b"\n# c']
    text = "".join('"{}",x\n'.format(label.replace('"', '""')) for label in labels)
    assert edge_set(read(text)) == {(label, "x") for label in labels}


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        (",x,y / a,1,0 / b,2,1", {}, MATRIX_EDGES),
        ("name;x;y; / a;0,5;; / b;1;1;", {}, MATRIX_EDGES),
        ('"x" "y" / "a" 1 0 / "b" 1 1', {}, MATRIX_EDGES),
        ("\tx\ty / a\t1\t / b\t1\t1", {}, MATRIX_EDGES),
        (",x,y / a,4,3 / b,5,4", {"min_weight": 4}, MATRIX_EDGES),
        ("Survey,, / 2020 / ,x,y / a,1,0 / b,1,1", {}, MATRIX_EDGES),
        (",x,y,Sum / a,1,0,1 / b,2,1,3 / Total,3,1,4", {}, MATRIX_EDGES),
        (",x,y / Total plants,3,1 / a,1,0 / b,2,1 / Species richness,2,1", {}, MATRIX_EDGES),
        (",Total,x,y / a,1,5,0 / b,2,2,1 / Total,,2,1", {}, MATRIX_EDGES),
        (",x,y / a,x, / b,X,x", {}, MATRIX_EDGES),
        ("name,family,x,y / a,Poaceae,1,0 / b,Rosaceae,1,1", {}, MATRIX_EDGES),
        ("family,name,y / Rosaceae,rose,1 / Rosaceae,plum,0", {}, {("rose", "y")}),
        (",name,x,y / 0,oak,1,0 / 1,elm,0,0", {}, {("oak", "x")}),
        (",x,y / a,1,0 / Total herbs,1,0 / b,2,1 / Total trees,2,1 / Total,3,1", {}, MATRIX_EDGES),
        (",x / Shell,1 / Total,2", {}, {("Shell", "x"), ("Total", "x")}),
        ("# note / #OTU ID\tx\ty / a\t1\t0 / b\t3\t1", {"header": True}, MATRIX_EDGES),
        (", / 1, / , / 1,1", {}, {(1, 0), (3, 0), (3, 1)}),
        ("name,x,y / a,1,0, / b,1,1,", {}, MATRIX_EDGES),
        (",x,y / a,True,false / b,TRUE,true", {}, MATRIX_EDGES),
        ("#OTU ID\tx\ty / a\t1\t0 / b\t3\t1", {}, MATRIX_EDGES),
        ("Survey, / 1,0 / 1,1", {}, {(0, 0), (1, 0), (1, 1)}),
        ("1 0 / 1 1", {}, {(0, 0), (1, 0), (1, 1)}),
        ("x,y / 1,0 / 1,1", {}, {(0, "x"), (1, "x"), (1, "y")}),
        ("a,1,1 / b,0,1", {}, {("a", 0), ("a", 1), ("b", 1)}),
        (",7,8 / 5,1,0 / 6,0,1", {}, {(5, 7), (6, 8)}),
        ("id,y / 5,1 / 6,0", {"row_labels": True}, {(5, "y")}),
    ],
)
def test_matrices(text, options, edges):
    assert edge_set(read(text, layout="matrix", **options)) == edges


@pytest.mark.parametrize("gap", ["", ",,"])
def test_notes_below_a_matrix_are_no_nodes(gap):
    graph = read(f",x,y / a,1,0 / b,1,1 / c,, / {gap} / Source: a survey / 2020,,", layout="matrix")
    assert (graph.labels("left").tolist(), graph.reading.comments) == (["a", "b", "c"], 2)


def test_empty_rows_and_columns_of_a_matrix_are_isolated_nodes():
    graph = read(",x,y / a,1,0 / # rare / b,,", layout="matrix")
    assert (graph.n_left, graph.n_right, graph.n_edges) == (2, 2, 1)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "no data"),
        ("# only a note", {}, "no data"),
        ("source,target", {}, "line 1: there is no data below"),
        ("1::1193::5", {}, "line 1: .*sep"),
        ("a x / b / a y", {}, "line 2: 'b' has nothing in the right column"),
        ("# note / \n / a,x / ,y / a,z", {}, "line 5: .*left column"),
        ("a,x / Smith, J.,y / a,z", {}, "line 2: .*more cells than the 2"),
        ('a,x / "b,y / a,z', {}, "line 2: a quoted cell"),
        ("user,item / ann,x", {}, "line 1: .*'user,item' is a header.*header=True"),
        (
            "Title / user,item / ann,x",
            {"left": "usr"},
            "line 2: .*'usr'; the columns are 'user', 'item'",
        ),
        ("0,1 / a,x / b,y", {}, "line 1: cannot tell"),
        ("0,1 / 5,a / 6,a", {}, "line 1: cannot tell"),
        ("user,item / ann,x / user,item / cy,y", {}, "line 1: cannot tell"),
        ("sp,a,b / x,0,1 / y,1,0", {}, "looks like a row of a matrix"),
        ("a,1 / b,2 / Total,3", {}, "line 3: 'Total,3' is a sum"),
        (",u,i / 0,a,x", {"header": True}, "a column has no name"),
        ("u,i / 1,2 / u,i / 2,3", {"left": "u"}, "line 3: the header 'u,i'"),
        ("a b c / a b / b c 1,000", {"layout": "baskets"}, "',' or spaces"),
        ("0,1,2 / 1,0,1 / 0,1,1", {"layout": "matrix"}, "header=True"),
        ("a,a,b / 1,2,3", {"left": "a"}, r"\[0, 1\] are all named 'a'"),
        ("1,2", {"left": 5}, "no column 5"),
        ("1,2", {"left": 0, "right": 0}, "different columns"),
        ("1,2", {"min_weight": 4}, "needs weight"),
        ("1,2", {"header": 0}, "True, False or None"),
        ("1,2", {"layout": "baskets", "left": 0}, "left does not apply"),
        ("1,2", {"encoding": "klingon"}, "no text encoding 'klingon'"),
        ("1,2,3 / 1,3,NA", {"weight": 2}, "line 2: the weight 'NA'"),
        ("1,2,-3", {"weight": 2}, "line 1: the weight '-3' is negative"),
        ("%%MatrixMarket matrix / 2 2 1 / 1 1", {}, "Matrix Market"),
        (",x,y / a,1,0 / b,1,-1", {"layout": "matrix"}, "line 3: '-1' in cell 3"),
        (",x,y / a,1,yes / b,1,1", {"layout": "matrix"}, "line 2: 'yes' in cell 3"),
        (",s,t / a,yes,0 / b,yes,1", {"layout": "matrix"}, "'yes' in cell 2"),
        (",s,t / a,+,0 / b,NA,1", {"layout": "matrix"}, "'.' in cell 2"),
        (",note,t / a,old,0 / a,young,1 / b,wet,1", {"layout": "matrix"}, "two rows .* 'a'"),
        ("t,u,i / 2024-01-31T10:00Z,1,2", {}, "'t' holds dates"),
        (",wet,dry / ,s,t / a,1,0", {"layout": "matrix"}, "line 2: .*second header"),
        ("a,b / a,c,d / a / b,c / a,b", {"header": False}, "line 2: .*--layout baskets"),
        ("day,u,i / 2024-01-31,1,2", {}, "'day' holds dates; say which .* among 'day', 'u', 'i'"),
        (" / ".join(f"{n},{n % 9},a" for n in range(100)), {}, "column 0 differs in every row"),
        (",x,y / a,1,0 / b,1", {"layout": "matrix"}, "line 3: has 2 cells, not 3"),
        (",x,y / a,1,0 / b,1,0,1", {"layout": "matrix"}, "line 3: '1' in cell 4 is beyond"),
        (",x,y / a,1,0 / a,1,1", {"layout": "matrix"}, "two rows .* 'a'"),
        ("id,y / 5,1 / 6,0", {"layout": "matrix"}, "row_labels=True"),
    ],
)
def test_a_problem_is_named_in_one_line(text, options, words):
    with pytest.raises(la.LinkAssessError, match=words) as caught:
        read(text, **options)
    assert "\n" not in str(caught.value)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("edges.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [(".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress), (".zip", zipped)],
)
def test_compressed_files_whole_and_cut_short(tmp_path, suffix, pack):
    path, packed = tmp_path / f"edges.csv{suffix}", pack(b"ann,x\nann,y\nbob,x\n")
    path.write_bytes(packed)
    assert edge_set(la.read_bipartite(path)) == EDGES
    if suffix != ".zip":
        assert edge_set(la.read_bipartite(io.BytesIO(packed))) == EDGES
    path.write_bytes(packed[:-9])
    with pytest.raises(la.FileError, match=r"edges\.csv"):
        la.read_bipartite(path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(encoding):
    content = "Zoë,1\n".encode(encoding)
    with pytest.raises(la.InputError, match="encoding"):
        la.read_bipartite(io.BytesIO(content))
    assert edge_set(la.read_bipartite(io.BytesIO(content), encoding=encoding)) == {("Zoë", 1)}


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv: no such file"):
        la.read_bipartite(tmp_path / "absent.csv")
    with pytest.raises(la.FileError, match=tmp_path.name):
        la.read_bipartite(tmp_path)


def test_the_summary_counts_what_was_left_out(caplog):
    with caplog.at_level(logging.INFO, "linkassess"):
        graph = read("# note / a x 1 ? / a x 2 ? / b x 1 ? / c x 0 ?", weight=2)
    counts = {"repeats": 1, "comments": 1, "light": 1, "ignored_columns": (3,)}
    assert graph.reading == la.Reading("the input", "text", rows=4, nodes=3, edges=2, **counts)
    assert caplog.messages == [
        "the input: 4 rows, 2 left nodes, 1 right node, 2 edges; "
        "left out 1 comment, 1 repeat, 1 light value; ignored column 3"
    ]


def read_graph(text, **options):
    return la.read_graph(io.BytesIO(text.replace(" / ", "\n").encode()), **options)


def test_one_mode_repeats_and_loops_are_counted(caplog):
    text = "p q / q p / q r / r s / s q / s s / t t"
    with caplog.at_level(logging.INFO, "linkassess"):
        graph, directed = read_graph(text), read_graph(text, directed=True)
    assert edge_set(graph) == {("p", "q"), ("q", "r"), ("r", "s"), ("q", "s")}
    assert la.clustering(graph).transitivity == 3 / 5
    assert edge_set(directed) == {("p", "q"), ("q", "p"), ("q", "r"), ("r", "s"), ("s", "q")}
    assert caplog.messages == [
        "the input: 7 rows, 5 nodes, 4 undirected edges; left out 1 repeat, 2 loops",
        "the input: 7 rows, 5 nodes, 5 directed edges; left out 2 loops",
    ]


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("p q / q r", {}, {("p", "q"), ("q", "r")}),
        ("From,To / p,q / r,s", {}, {("p", "q"), ("r", "s")}),
        ("target,source / p,q", {}, {("q", "p")}),
        ("Id,Source,Target / 0,1,2 / 1,2,3", {}, {(1, 2), (2, 3)}),
        (",source,target / 0,p,q", {}, {("p", "q")}),
        ("id,from,to / 0,p,q", {"source": "to"}, {("q", "p")}),
        ("id,source,target,w / 0,p,q,1", {"weight": "w"}, {("p", "q")}),
        ("a pp b / b pp c", {"target": 2}, {("a", "b"), ("b", "c")}),
        ("# FromNodeId\tToNodeId / 7\t007 / 10\t7", {}, {("7", "007"), ("10", "7")}),
        ("a b / 10 9 / 9 10", {}, {(10, 9), (9, 10)}),
        ("1 x / x 2 / 2 1", {}, {("1", "x"), ("x", "2"), ("2", "1")}),
        ("w,b,a / 0,p,q / 2,q,r", {"source": "A", "target": "b", "weight": "w"}, {("r", "q")}),
        ("p q 1 / q r 5", {"weight": 2, "min_weight": 2}, {("q", "r")}),
    ],
)
def test_both_columns_of_a_one_mode_file_name_the_same_nodes(text, options, edges):
    assert edge_set(read_graph(text, directed=True, **options)) == edges


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("p q / r s", {}, "cannot tell whether"),
        ("0,1,1 / 1,0,1 / 1,1,0", {}, "looks like a row of a matrix"),
        ("a -> b / a -> c", {}, "every row has '->' in its second column"),
        ("1,2.0 / 2,3.0", {}, "'2.0' also stands as a plain integer"),
        ("from,to / 99999,1e+05 / 100000,3", {}, "also stands as a plain integer"),
        ("p,q / q, / q,r", {}, "line 2.*nothing in the target column"),
        ("p q / q r", {"source": 0, "target": 0}, "must be different columns"),
        ("p q / q r", {"directed": "yes"}, "directed must be True"),
    ],
)
def test_a_bad_one_mode_file_is_named(text, options, words):
    with pytest.raises(la.LinkAssessError, match=words):
        read_graph(text, **options)
