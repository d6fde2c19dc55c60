import gzip

import pytest

from conceptpath.base.errors import BadFile, InvalidRequest
from conceptpath.ingest.blocklist import Blocklist
from conceptpath.ingest.wiktionary import read_glosses
from tests.graphs import dump_row, entry
from tests.places import stored_edges

DUMP = "".join(
    [
        dump_row("IsA", "test/n/wp/assessment", "school_task/n", 1.0),
        dump_row("IsA", "test", "school_task", 2.5),
        dump_row("IsA", "test/v", "test/n"),
        dump_row("IsA", "/c/fr/chat", "pet"),
        dump_row("IsA", "/c/enm/catte", "pet"),
        dump_row("ExternalURL", "pet", "http://example.org/pet"),
        dump_row("RelatedTo", "test", "exam"),
        dump_row("dbpedia/genre", "band", "rock"),
        dump_row("Antonym", "null", "nan", 1.0),
        dump_row("Antonym", "nan", "null", 3.0),
        dump_row("NotDesires", "none", "test"),
        dump_row("FormOf", "testen", "test"),
        dump_row("IsA", "old_wetbacks", "word"),
        dump_row("UsedFor", "sex", "kill"),
    ]
)
EDGES = [
    ("nan", "Antonym", "null", 3.0),
    ("none", "NotDesires", "test", 1.0),
    ("sex", "UsedFor", "kill", 1.0),
    ("test", "IsA", "school task", 2.5),
]


@pytest.mark.parametrize(
    "content",
    [
        DUMP,
        gzip.compress(DUMP.encode()),
        gzip.compress(DUMP[:500].encode()) + gzip.compress(DUMP[500:].encode()),
        "\ufeff" + DUMP.replace("\n", "\r\n\r\n"),
        "\n" + DUMP + "  \n",
        DUMP.replace("}\n", ', "extra": {"weight": 9}, "last": 1}\n').rstrip(),
    ],
    ids=["plain", "gzip", "two members", "windows", "blank lines", "weight not last"],
)
def test_the_dump_is_filtered_and_every_row_is_accounted_for(embedded, content):
    report = embedded.load(embedded.file("dump", content))
    assert stored_edges(embedded.graph()) == EDGES
    assert report.dropped == {
        "not English": 3,
        "relation filtered out": 2,
        "duplicate": 2,
        "self loop": 1,
        "blocked term": 1,
        "FormOf, kept for lookup only": 1,
    }


@pytest.mark.parametrize(
    ("choice", "relations"),
    [
        ("all", ["Antonym", "FormOf", "IsA", "NotDesires", "RelatedTo", "UsedFor", "dbpedia/genre"]),
        ("relatedto, /r/IsA", ["IsA", "RelatedTo"]),
    ],
)
def test_relations_can_be_chosen(embedded, choice, relations):
    embedded.load(embedded.file("dump", DUMP), relation_filter=choice)
    graph = embedded.graph()
    assert graph.relations == relations
    assert graph.lookup.exact("test") in graph.lookup.match("testen").forms


def test_a_misspelt_relation_is_refused(embedded):
    with pytest.raises(InvalidRequest, match="UsedFro"):
        embedded.load(embedded.file("dump", DUMP), relation_filter="IsA,UsedFro")


def test_a_blocklist_adds_whole_words(embedded):
    blocklist = embedded.file("block.txt", "\ufeff# mine\r\nSchool\r\n\r\nnul\r\n")
    embedded.load(embedded.file("dump", DUMP), blocklists=[blocklist])
    assert stored_edges(embedded.graph()) == EDGES[:3]


@pytest.mark.parametrize("line", ['"School",', "1. school", "* school  # too dull", "\tSCHOOL;;"])
def test_a_blocklist_reads_the_same_however_it_is_typed(embedded, line):
    typed, clean = embedded.file("typed.txt", line), embedded.file("clean.txt", "school")
    assert Blocklist([typed]).digest == Blocklist([clean]).digest != Blocklist([]).digest


def test_a_blocklist_with_several_cells_on_a_line_is_refused(embedded):
    with pytest.raises(BadFile, match="line 2: expected one word or phrase per line"):
        Blocklist([embedded.file("block.csv", "oak\nschool, college")])


@pytest.mark.parametrize("above", ["uri\trelation\tstart\tend\tjson\n", "\ufeffConceptNet\r\n\r\n"])
def test_a_header_or_title_above_the_dump_changes_nothing(embedded, above):
    clean = embedded.load(embedded.file("clean", DUMP))
    saved = embedded.load(embedded.file("saved", above + DUMP))
    assert (saved.record.digest, saved.dropped) == (clean.record.digest, clean.dropped)


def test_a_table_of_five_columns_with_uris_is_not_taken_for_the_dump(embedded):
    table = "head\trelation\ttail\tweight\tsource\n/c/en/oak\t/r/IsA\t/c/en/tree\t2\tmine\n"
    embedded.load(embedded.file("mine.tsv", table))
    assert stored_edges(embedded.graph()) == [("oak", "IsA", "tree", 2.0)]


def test_a_table_joins_the_dump_and_keeps_its_own_relations(embedded):
    table = embedded.file(
        "mine.csv", "head,relation,tail,weight\nTest,is a,school_task,4\ntest,Grades,pupil\na,RelatedTo,b\nx,grades,y"
    )
    embedded.load(embedded.file("dump", DUMP), table)
    extra = [("test", "IsA", "school task", 4.0), ("test", "Grades", "pupil", 1.0), ("x", "Grades", "y", 1.0)]
    assert stored_edges(embedded.graph()) == sorted([*EDGES[:3], *extra, ("a", "RelatedTo", "b", 1.0)])


@pytest.mark.parametrize(
    "content",
    [
        "head,relation,tail,weight\ncafé,AtLocation,town,2.5\nc++,IsA,language,\n",
        "café,AtLocation,town,2.5\nc++,IsA,language",
        "\ufeffMy facts\r\n\r\nHead;Relation;Tail;Weight\r\nCAFÉ;at location;Town;2,5\r\n;;;\r\nC++;ISA;language;\r\n",
        "note\tobject\tpredicate\tsubject\tweight\nx\ttown\t/r/AtLocation\t/c/en/cafe\u0301/n\t2.5\n"
        "\tlanguage\tis_a\tc++\t1\n",
        'head, relation, tail, weight,\n"café", "AtLocation", " town ", 2.5,\n'
        "head,relation,tail,weight,\nc++,IsA,language,1,",
        "head,relation,tail,weight\rcafé,AtLocation,town,2.5\rc++,IsA,language\r",
    ],
    ids=["clean", "no header", "spreadsheet", "reordered", "typed", "old mac"],
)
def test_a_table_reads_the_same_however_it_is_saved(embedded, content):
    embedded.load(embedded.file("table", content))
    assert stored_edges(embedded.graph()) == [("c++", "IsA", "language", 1.0), ("café", "AtLocation", "town", 2.5)]


HEADER = "head,relation,tail,weight\n"
ROW = dump_row("IsA", "oak", "tree")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (HEADER, r"no usable edge \(no rows\)"),
        (HEADER + "a,IsA,a", r"no usable edge \(1 self loop\)"),
        (HEADER + "a,IsA,b,-1", r"no usable edge \(1 weight not above zero\)"),
        ("from,kind,to\na,IsA,b", "line 1: found no header"),
        (HEADER + "a,IsA,b\na,IsA", "line 3: expected 4 columns, found 2"),
        ("head,relation,tail\nsalt,PartOf,fish, chips", "line 2: expected 3 columns, found 4"),
        (HEADER + ",IsA,b", "line 2: the head is empty"),
        (HEADER + "a,IsA," + "b" * 201, r"no usable edge \(1 empty or overlong term\)"),
        (HEADER + "a,IsA,b,heavy", "line 2: the weight 'heavy'"),
        (HEADER + "a,IsA,b,nan", "line 2: the weight 'nan'"),
        (HEADER + 'a,IsA,b,"1,234"', "line 2: the comma"),
        (HEADER + "a,X`]->() DELETE n//,b", "line 2: .* cannot be the name of a relation"),
        (HEADER + "a,_IsA2,b", "line 2: .* cannot be the name of a relation"),
        (HEADER + "a,_IsA,b", "line 2: .* cannot be the name of a relation"),
        (HEADER + '"a,IsA,b\nc,IsA,d\n', "line 3: a quoted cell is malformed"),
        ((HEADER + "café,IsA,b").encode("cp1252"), "line 2: this is not UTF-8"),
        ((HEADER + "a,IsA,b").encode("utf-16"), "line 1: this is not UTF-8"),
        (ROW + "\n" + ROW.replace("1.0}", "oops"), "line 3: the last column is not JSON"),
        (ROW + ROW.replace("\t/r/IsA", "\t/r/I`sA"), "line 2: expected a relation"),
        (ROW + ROW.replace("\t/c/en/oak", "\t/c/en/"), "line 2: a concept has no term"),
        (ROW * 30_000 + ROW[:60], "line 30,001: expected 5 tab-separated columns"),
        (gzip.compress(ROW.encode())[:-8] + bytes(8), "the gzip file is damaged"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_file_names_its_line_and_cause(embedded, content, message):
    with pytest.raises(BadFile, match=f"bad.csv.*{message}"):
        embedded.load(embedded.file("bad.csv", content))


def test_a_missing_file_is_named(embedded):
    with pytest.raises(BadFile, match=r"absent\.csv: cannot be read: No such file"):
        embedded.load(embedded.folder / "absent.csv")


def test_the_gloss_is_the_first_current_sense(embedded):
    entries = [
        entry("cloud", {"glosses": ["A rock."], "raw_glosses": ["(now obsolete) A rock."]}, "A mass of droplets."),
        entry("fain", {"glosses": ["Glad."], "tags": ["archaic"]}),
        entry("bank", "In finance:", {"glosses": ["In finance:", "A place for money."]}),
        entry("clouds", {"glosses": ["plural of cloud"], "form_of": [{"word": "cloud"}]}),
        entry("cloudes", {"glosses": ["spelling of clouds"], "alt_of": [{"word": "clouds"}]}),
        entry("ping", {"form_of": [{"word": "pong"}]}),
        entry("pong", {"form_of": [{"word": "ping"}]}),
        entry("Polish", "Of Poland."),
        entry("polish", " A\xa0wax.", lang_code="EN"),
        entry("gift", "Poison.", lang_code="de"),
    ]
    glosses = read_glosses(embedded.file("w.jsonl", "\n".join(entries)))
    assert dict(zip(*glosses.to_pydict().values(), strict=True)) == {
        "bank": "A place for money.",
        "cloud": "A mass of droplets.",
        "cloudes": "A mass of droplets.",
        "clouds": "A mass of droplets.",
        "polish": "A wax.",
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.csv", "My words\nDefinition;Term\nThe sign \ufffd.;Café\nLater.;café"),
        ("w.jsonl", '{"word": "café", "senses": [{"glosses": ["The sign \ufffd."]}]}\n{"title": "a", "redirect": "b"}'),
    ],
)
def test_a_glossary_may_be_a_table_and_may_hold_any_character(embedded, name, content):
    assert read_glosses(embedded.file(name, content)).to_pylist() == [{"term": "café", "text": "The sign \ufffd."}]


@pytest.mark.parametrize("line", ["{", "[1]", '{"senses": []}', '{"word": "a", "senses": [{"glosses": "text"}]}'])
def test_a_bad_gloss_entry_names_its_line(embedded, line):
    with pytest.raises(BadFile, match="line 2: expected"):
        read_glosses(embedded.file("w.jsonl", entry("oak", "A tree.") + line))


def test_the_report_says_what_was_replaced_kept_and_dropped(embedded):
    embedded.run("ingest", "--starter")
    embedded.file("dump.csv", DUMP)
    report = embedded.run("ingest", "dump.csv").stdout
    assert "Loaded 4 assertions over 7 concepts from dump.csv" in report
    assert "replaces the stored graph of 1,575 assertions" in report
    assert "The starter's glosses went with it" in report
    assert "3  not English" in report
    assert "Nothing changed" in embedded.run("ingest", "dump.csv").stdout
