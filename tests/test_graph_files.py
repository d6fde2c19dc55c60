"""The layouts that people keep their own graphs in. The facts are model-written."""

import gzip
import json
from collections import Counter

import pyarrow as pa
import pytest
from pyarrow import parquet

from conceptpath.base.errors import BadFile
from conceptpath.ingest.edge_table import read_edge_table
from conceptpath.ingest.facts import read_facts
from conceptpath.ingest.rows import RelationFilter
from tests.places import stored_edges

HEADER = "head,relation,tail"
OTTER = [("otter", "IsA", "mammal", 1), ("otter", "AtLocation", "river", 1)]
RECORDS = [{"Subject": head, "predicate": relation, "object": tail} for head, relation, tail, _ in OTTER]
KGTK = (
    "id\tnode1\trelation\tnode2\tnode1;label\tnode2;label\trelation;label\trelation;dimension\tsource\tsentence\n"
    "e1\t/c/en/rake\t/r/UsedFor\t/c/en/gather_leaves\trake\tgather leaves\tused for\tutility\tCN\t\n"
    'e2\twn:shed.n.01\tmw:MayHaveProperty\twn:wooden.a.01\tshed|hut\twooden\tmay have property\tquality\tVG\t"So\n'
    "e3\tat:x_naps\tat:xWant\tat:to_wake\tPersonX naps\tto wake\tperson x wants\t\tAT\t\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.txt"):
        (path := tmp_path / name).write_text(content, "utf-8")
        tables = read_edge_table(path, RelationFilter("all"), dropped := Counter(), lambda amount: None)
        blocks = [table.drop_columns("own") for table in tables]
        return [tuple(row.values()) for block in blocks for row in block.to_pylist()], dropped

    return read


@pytest.mark.parametrize(
    "content",
    [
        "IsA\totter\tmammal\t1\nAtLocation\totter\triver\t1\n",
        "isa\totter\tmammal\t1.0\natlocation\totter\triver\t1.0\n",
        "otter,mammal,IsA\notter,river,AtLocation",
        "(otter, IsA, mammal)\n(otter, AtLocation, river)\n",
        "Facts, as triples:\n```\n1. (otter, IsA, mammal),\n2. (otter, at location, river).\n```",
        "(relation; head; tail)\n(IsA; otter; mammal)\n(AtLocation; otter; river)",
        "[\n  ('otter', 'IsA', 'mammal'),\n  (\"otter\", \"AtLocation\", \"river\", 1),\n]",
        '["otter", "IsA", "mammal"]\n["otter", "AtLocation", "river"]',
        f"{HEADER}\n(otter, IsA, mammal)\n(otter, AtLocation, river)",
        f"{HEADER}\n(otter, IsA, mammal)\n[otter], AtLocation, [river]",
        "<otter, IsA, mammal>\n<otter, AtLocation, river>",
        "<otter> <IsA> <mammal>\n<otter> <AtLocation> <river>",
        "<otter>,<IsA>,<mammal>\n<otter>,<AtLocation>,<river>",
        "| head | relation | tail |\n|---|:---:|---|\n| otter | IsA | mammal |\n| otter | AtLocation | river |",
        f"```csv\n{HEADER}\notter,IsA,mammal\notter,AtLocation,river\n```",
        f"{HEADER}\nhttp://example.org/a#Otter,http://example.org/IsA,<http://example.org/mammal/>\n"
        "https://conceptnet.io/c/en/otter/n,AtLocation,river",
        "<http://conceptnet.io/c/en/otter/n> <http://conceptnet.io/r/IsA> <http://conceptnet.io/c/en/mammal> .\n"
        '# A remark\n<http://example.org/Otter> <http://example.org/AtLocation> "ri\\u0076er"@en-GB .',
        "node1\tlabel\tnode2\notter\tIsA\tmammal\notter\tAtLocation\triver",
        f"{HEADER},label,weight,confidence\notter,IsA,mammal,is a,1,0.2\notter,AtLocation,river,lives in,1,0.3",
    ],
)
def test_every_layout_gives_the_same_facts(read, content):
    assert read(content) == (OTTER, {})


def test_records_load_as_json_lines_json_or_parquet(embedded):
    parquet.write_table(pa.Table.from_pylist(RECORDS), table := embedded.folder / "facts.parquet")
    lines = embedded.file("facts.jsonl.gz", gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()))
    for file in (lines, embedded.file("facts.json", json.dumps(RECORDS)), table):
        embedded.load(file)
        assert stored_edges(embedded.graph()) == sorted(OTTER)


def test_brackets_that_belong_to_a_name_stay(read):
    rows = [("<div>", "PartOf", "<body>"), ("(a) bat", "IsA", "club (sport)"), ("zero", "Synonym", "none")]
    for row in rows:
        assert read(",".join(row))[0] == [(*row, 1)]
    assert read("(bat (animal), eats, moth (insect))")[0] == [("bat (animal)", "eats", "moth (insect)", 1)]


@pytest.mark.parametrize(
    ("column", "true", "false"),
    [("label", 1, 0), ("Is True", "TRUE", "no"), ("label", "", -1), ("label", "1.00", "0e0")],
)
def test_rows_marked_as_false_are_dropped_but_can_be_checked(read, tmp_path, column, true, false):
    content = f"{HEADER},{column},confidence\nowl,CapableOf,hunt mice,{true},0.9\nteapot,CapableOf,hunt mice,{false},1"
    assert read(content) == ([("owl", "CapableOf", "hunt mice", 0.9)], {"marked as false": 1})
    assert [fact[0] for fact in read_facts(tmp_path / "facts.txt")] == ["owl", "teapot"]


def test_a_record_may_be_marked_as_false(read):
    content = json.dumps([RECORDS[0] | {"label": True, "score": 2}, RECORDS[1] | {"label": False}])
    assert read(content, "facts.json") == ([("otter", "IsA", "mammal", 2)], {"marked as false": 1})


def test_atomic_loads_without_its_empty_and_overlong_tails(read):
    tails = [("xIntent", '"green" leaves'), ("oEffect", "none"), ("oWant", ""), ("xWant", "to rest " * 30)]
    rows, dropped = read("".join(f"PersonX waters the ferns\t{relation}\t{tail}\n" for relation, tail in tails))
    assert rows == [("personx waters the ferns", "xIntent", '"green" leaves', 1)]
    assert dropped == {"no tail": 2, "empty or overlong term": 1}


def test_kgtk_is_named_by_its_labels(read):
    assert read(KGTK)[0] == [
        ("rake", "UsedFor", "gather leaves", 1),
        ("shed", "may_have_property", "wooden", 1),
        ("personx naps", "xWant", "to wake", 1),
    ]


def test_rdf_that_names_no_english_concept_is_counted(read):
    content = '<otter> <IsA> _:b1 .\n<otter> <Synonym> "loutre"@fr .\n<http://conceptnet.io/c/de/otter> <IsA> <tier> .'
    assert read(content, "facts.nt") == ([], {"blank node": 1, "not English": 2})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.tsv",
            "head\trelation\ttail\nUsedFor\tladle\tserve soup\nAtLocation\tpillow\tbedroom",
            "heads are relations",
        ),
        ("a.csv", f"{HEADER}\nladle,serve soup,UsedFor", "tails are relations.* head,tail,relation"),
        ("a.csv", "otter,IsA\notter,AtLocation", "a column is missing"),
        ("a.jsonl", "```json\n{}\n```", "line 1: this is a Markdown fence"),
        ("a.csv", "head,tail\notter,mammal", "line 1: the header has no relation column"),
        ("a.csv", f"{HEADER},weight\notter,IsA,mammal,2\nTotal,,,2", "line 3: this is a row of totals"),
        ("a.csv", f"{HEADER},label\notter,IsA,mammal,1\notter,IsA,fish,maybe", "line 3: 'maybe' says neither"),
        ("a.csv", f"{HEADER},label\notter,IsA,mammal,0.1", "line 2: .* `weight` if it is a score"),
        ("a.txt", "(otter, IsA, mammal)\n(otter, IsA)", "line 2: expected .* found 2 parts"),
        ("a.txt", "(otter, IsA, mammal)\n(otter, eats, fish, crabs)", "line 2: the weight 'crabs'"),
        ("a.jsonl", '{"head": "otter", "relation": "IsA"}', "line 1: the record has no tail"),
        ("a.jsonl", '{"head": "otter", "relation": "IsA", "tail": ["mammal"]}', "line 1: the tail is not one text"),
        ("a.nt", "<otter> <IsA> <mammal> .\n<otter> IsA", "line 2: expected N-Triples"),
        ("a.ttl", "@prefix : <http://example.org/> .\n:otter :IsA :mammal .", "rdfpipe -o nt"),
    ],
)
def test_a_file_that_cannot_be_read_for_certain_names_the_cause(read, name, content, message):
    with pytest.raises(BadFile, match=message):
        read(content, name)
