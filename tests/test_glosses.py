import numpy as np
import pyarrow as pa
import pytest

from conceptpath.graph.assertions import Assertions
from conceptpath.graph.tables import build_tables
from conceptpath.ingest.wiktionary import read_glosses
from tests.graphs import entry

SOLID, SPECTACLES = "A hard, clear solid.", "Two lenses in a frame, worn before the eyes."
HELP, DISEASE = "Help given to someone.", "A disease that a virus causes, which weakens the immune system."
MAMMAL, CLUB = "A small mammal that flies at night.", "A wooden club for hitting the ball in baseball."
TO_TIRE, TYRE = "To grow weary.", "A rubber ring round a wheel."


def form_of(word):
    return {"glosses": [f"plural of {word}"], "form_of": [{"word": word}]}


def labelled(label, gloss):
    return {"glosses": [gloss], "raw_glosses": [f"({label}) {gloss}"]}


ENTRIES = [
    entry("glass", SOLID, pos="noun"),
    entry("glasses", form_of("glass"), pos="noun"),
    entry("glasses", SPECTACLES, pos="noun"),
    entry("aid", HELP, pos="noun"),
    entry("aids", form_of("aid"), pos="noun"),
    entry("bat", MAMMAL, pos="noun"),
    entry("bat", CLUB, pos="noun"),
    entry("bats", form_of("bat"), pos="noun"),
    entry("bats", labelled("slang", "Mad."), pos="adj"),
    entry("tire", TO_TIRE, pos="verb"),
    entry("tire", TYRE, pos="noun"),
    entry("tires", form_of("tire"), pos="noun"),
]
ACRONYM = entry("AIDS", DISEASE, pos="noun")
AIDS_EDGES = ["aids IsA disease", "virus Causes aids", "aids HasA many symptoms", "aids Causes early death"]


@pytest.fixture
def glosses(tmp_path):
    def read(*edges, entries=ENTRIES, name="words.jsonl"):
        (tmp_path / name).write_text("".join(entries))
        table = read_glosses(tmp_path / name, graph(edges) if edges else None)
        return dict(zip(*table.to_pydict().values(), strict=True))

    return read


def graph(edges):
    rows = [edge.split(" ", 2) for edge in edges]
    names, relations = sorted({row[end] for row in rows for end in (0, 2)}), sorted({row[1] for row in rows})
    numbers = np.array([(names.index(head), relations.index(name), names.index(tail)) for head, name, tail in rows])
    return build_tables(pa.array(names), relations, Assertions(*numbers.T, np.ones(len(rows))))


def test_without_edges_a_words_own_entry_beats_its_base_unless_it_is_slang(glosses):
    found = glosses()
    assert (found["glasses"], found["bats"], found["aids"]) == (SPECTACLES, MAMMAL, HELP)


def test_a_plural_takes_a_noun_sense(glosses):
    assert (glosses()["tire"], glosses()["tires"]) == (TO_TIRE, TYRE)


@pytest.mark.parametrize(
    ("edges", "gloss"),
    [
        (["bat IsA mammal", "bat CapableOf fly"], MAMMAL),
        (["bat UsedFor hitting balls", "bat AtLocation baseball game"], CLUB),
    ],
)
def test_the_edges_choose_the_sense_and_a_plural_follows(glosses, edges, gloss):
    found = glosses(*edges)
    assert found["bat"] == found["bats"] == gloss


def test_the_edges_choose_the_letter_case(glosses):
    assert glosses(*AIDS_EDGES, entries=[*ENTRIES, ACRONYM])["aids"] == DISEASE
    assert glosses("aids UsedFor help", entries=[ACRONYM, *ENTRIES])["aids"] == HELP


def test_a_concept_that_no_sense_fits_has_no_gloss(glosses):
    assert "aids" not in glosses(*AIDS_EDGES)


def test_a_heading_a_slur_and_an_unmarked_pointer_are_no_glosses(glosses):
    entries = [
        entry("box", "Senses relating to a container.", "A case with a lid."),
        entry("apple", labelled("ethnic slur", "A person."), "A round fruit."),
        entry("boxe", "Rare spelling of box."),
    ]
    lidded = "A case with a lid."
    assert glosses(entries=entries) == {"apple": "A round fruit.", "box": lidded, "boxe": lidded}


def test_your_own_glossary_is_taken_as_written(glosses):
    rows = ["word,gloss\n", "Bat,A mammal.\n", "bat,A club.\n", "mice,Plural of mouse\n"]
    assert glosses("bat IsA club", entries=rows, name="mine.csv") == {"bat": "A mammal.", "mice": "Plural of mouse"}
