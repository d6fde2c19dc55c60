import pytest

from conceptpath.graph.grounding import ground
from conceptpath.graph.terms import lemma, normal
from tests.places import Place

NAMES = ["vitamin", "vitamin a", "revolving door", "door", "read book", "book", "t shirt", "c", "c++", "café"]
NAMES += ["mouse", "bee", "be", "corpus", "wake up", "doctor's office", "doctor", "ice", "cream", "ice cream"]


@pytest.fixture(scope="module")
def lookup(tmp_path_factory):
    rows = [(name, "IsA", "thing", 1) for name in NAMES] + [("corpuses x", "FormOf", "corpus", 1)]
    return Place(tmp_path_factory.mktemp("lookup"), {}).load_rows(rows).lookup


@pytest.mark.parametrize(
    ("text", "concept", "kind"),
    [
        ("  Revolving   DOOR ", "revolving door", "exact"),
        ("revolving_door", "revolving door", "exact"),
        ("/c/en/revolving_door/n/wn/artifact", "revolving door", "exact"),
        ("Revolving Doors", "revolving door", "lemma"),
        ("Vitamin A", "vitamin a", "exact"),
        ("a vitamin", "vitamin", "normalized"),
        ("to read a book!", "read book", "normalized"),
        ("reading the books", "read book", "lemma"),
        ("T-shirt", "t shirt", "lemma"),
        ("C++", "c++", "exact"),
        ("CAFE\u0301", "café", "exact"),
        ("doctor\u2019s office", "doctor's office", "exact"),
        ("mice", "mouse", "lemma"),
        ("corpuses x", "corpus", "lemma"),
    ],
)
def test_lookup_says_what_matched(lookup, text, concept, kind):
    match = lookup.match(text)
    assert (lookup.name(match.concept), match.kind) == (concept, kind)


@pytest.mark.parametrize("text", ["", "the", "/c/en/", "/c/fr/door", "doorway", "\0", "\ud800"])
def test_other_text_matches_nothing(lookup, text):
    assert lookup.match(text) is None


def test_lemmas_join_inflections_and_nothing_else():
    for words in ("write writing wrote writes", "paint painting paintings", "child children", "zorblat zorblats"):
        assert len(set(map(lemma, words.split()))) == 1
    for words in ("bee be", "weed wee", "evening even", "saw see", "news new", "bus bu", "number numb"):
        assert len(set(map(lemma, words.split()))) == 2


@pytest.mark.parametrize(("typed", "meant"), [("vitamn", "vitamin"), ("nouse", "mouse"), ("omuse", "mouse")])
def test_near_spellings(lookup, typed, meant):
    assert lookup.near_spellings(typed)[0] == meant


def test_completion(lookup):
    assert list(map(lookup.name, lookup.complete("DO", 10))) == ["doctor", "doctor's office", "door"]
    assert list(map(lookup.name, lookup.complete("ice ", 10))) == ["ice cream"]
    assert lookup.complete("zz", 10) == []


def mentions(lookup, text, **options):
    return [(text[start:end], lookup.name(match.concept)) for start, end, match in ground(lookup, text, **options)]


def test_grounding_takes_the_longest_phrases_and_gives_their_spans(lookup):
    text = "Ünder Revolving Doors, mice read a book to be a doctor's bee. Ice, cream; ice-cream. Wake up, book a"
    assert mentions(lookup, text) == [
        ("Revolving Doors", "revolving door"),
        ("mice", "mouse"),
        ("read a book", "read book"),
        ("doctor's", "doctor"),
        ("bee", "bee"),
        ("Ice", "ice"),
        ("cream", "cream"),
        ("ice-cream", "ice cream"),
        ("Wake up", "wake up"),
        ("book", "book"),
    ]
    assert [name for _, name in mentions(lookup, "ice cream", nested=True)] == ["ice cream", "ice", "cream"]


def test_the_normal_form_keeps_a_word_that_is_all_there_is():
    assert [normal(text) for text in ("the", "to", "to the moon", "u.s. state")] == ["the", "to", "moon", "u.s state"]
