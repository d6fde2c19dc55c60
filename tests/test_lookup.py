import random
import string
from contextlib import closing

import pytest

from conceptpath.base.errors import InvalidRequest
from conceptpath.graph.evidence import link_choices
from conceptpath.graph.grounding import ground
from conceptpath.graph.terms import checked_term, lemma, normal
from conceptpath.graph.unknown import read_unknown
from tests.places import Place

NAMES = ["vitamin", "vitamin a", "revolving door", "door", "read book", "book", "t shirt", "c", "c++", "café"]
NAMES += ["mouse", "bee", "be", "corpus", "wake up", "doctor's office", "doctor", "ice", "cream", "ice cream"]
NAMES += ["béchamel", "net", "who", "rose", "glass", "5", "vitamin deficiency", "gray", "pan"]


@pytest.fixture(scope="module")
def lookup(tmp_path_factory):
    rows = [(name, "IsA", "thing", 1) for name in NAMES] + [("corpuses x", "FormOf", "corpus", 1)]
    rows += [("grey", "FormOf", "gray", 1), ("pan", "FormOf", "paean", 1)]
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
        ("bechamel", "béchamel", "normalized"),
        ("\u201cthe door.\u201d", "door", "normalized"),
        ("https://api.conceptnet.io/c/en/caf%C3%A9/n?limit=5", "café", "exact"),
        ("grey", "gray", "lemma"),
        ("corpuses x", "corpus", "lemma"),
    ],
)
def test_lookup_says_what_matched(lookup, text, concept, kind):
    match = lookup.match(text)
    assert (lookup.name(match.concept), match.kind) == (concept, kind)


@pytest.mark.parametrize("text", ["", "the", "/c/en/", "/c/fr/door", "doorway", "\0", "\ud800"])
def test_other_text_matches_nothing(lookup, text):
    assert lookup.match(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "C#",
        "c-",
        ".net",
        "$5",
        "-5",
        "5%",
        "the who",
        "book a",
        "Vitamin A deficiency",
        "door\0",
        "rosé",
        "glasses",
        "paean",
    ],
)
def test_text_is_not_cut_until_it_matches(lookup, text):
    assert lookup.match(text) is None


@pytest.mark.parametrize(
    "text", [" Ice_Cream\n", "/c/en/ice_cream/n", "http://conceptnet.io/c/en/ice_cream#x", "\ufeffice cream"]
)
def test_a_checked_term_is_its_literal_name(text):
    assert checked_term(text, "head") == "ice cream"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" _ ", "empty"),
        ("/c/en/", "empty"),
        ("x" * 201, "longer than 200"),
        ("dog\0cat", "U.0000"),
        ("\ud800", "U.D800"),
        ("conceptnet.io/c/en/dog%00", "U.0000"),
        ("/c/fr/chat", "not English"),
        ("https://conceptnet.io/c/fr/chat", "not English"),
        ("https://conceptnet.io/r/IsA", "not the address of a concept"),
    ],
)
def test_unusable_text_is_refused(text, cause):
    with pytest.raises(InvalidRequest, match=f"The tail .*{cause}"):
        checked_term(text, "tail")


FAMILIES = """bear bears, bare, born, burn burning, be, bee bees, pan, paean, leaf leaves, leave leaving, left,
    saw saws, see, glass, glasses, aid, aids, build, building buildings, fish, fishing, swim swam swimming, water,
    watering, break, broken, light, lighter, large larger, bad, worst, slack, slacker, color colour colours,
    web_site website, cafe café, rose, rosé, cpu cpus, read_book reading_books, read_new, read_news, bake_potato,
    baked_potato, wine_glass wine_glasses, wash_machine, washing_machine"""
FAMILIES = [[name.replace("_", " ") for name in family.split()] for family in FAMILIES.split(",")]


@pytest.mark.parametrize("relations", ["IsA,AtLocation", "all"])
def test_only_the_forms_of_one_word_are_joined_however_many_rows_say_otherwise(embedded, relations):
    names = [name for family in FAMILIES for name in family]
    rows = [(name, "IsA", "thing", 1) for name in names]
    rows += [(name, "AtLocation", "home", 1) for name in ("water", "washing machine")]
    rows += [(form, "FormOf", base, 1) for form in names for base in names]
    lookup = embedded.load_rows(rows, relation_filter=relations).lookup
    for family in FAMILIES:
        for name in family:
            assert sorted(map(lookup.name, lookup.match(name).forms)) == sorted(family)


def test_an_old_form_of_two_words_does_not_join_them(embedded):
    rows = [("bear", "IsA", "animal", 1), ("beer", "IsA", "drink", 1), ("bear", "HasA", "fur", 1)]
    rows += [("beare", "FormOf", "bear", 1), ("beare", "FormOf", "beer", 1)]
    lookup = embedded.load_rows(rows, relation_filter="all").lookup
    assert list(map(lookup.name, lookup.match("beare").forms)) == ["beare", "bear"]


def test_every_form_lists_the_same_edges_once(embedded):
    rows = [("ladder", "HasA", "rung", 1), ("ladders", "HasA", "rungs", 3), ("ladder", "IsA", "tool", 2)]
    graph = embedded.load_rows([*rows, ("stepladder", "IsA", "ladder", 1), ("a frame", "Synonym", "ladders", 1)])

    def listed(text, direction):
        page, total = graph.edges(graph.lookup.match(text).forms, graph.relations, 0, 10, direction)
        assert total == len(page)
        return [(edge.form, edge.concept) for edge in page]

    out, either = [("ladders", "rungs"), ("ladder", "tool")], [("ladders", "a frame")]
    assert listed("ladder", "both") == listed("ladders", "both") == [*out, ("ladder", "stepladder"), *either]
    assert listed("ladder", "out") == out + either
    assert listed("ladder", "in") == [("ladder", "stepladder"), *either]


def test_a_gloss_is_borrowed_only_from_the_same_word(embedded):
    glosses = (
        "word,gloss\nglass,A solid.\naid,Help.\naids,Help.\nleaf,An organ.\nleave,To go.\ncook,A chef.\nsaw,A tool."
    )
    graph = embedded.load_rows([("oak", "HasA", "leaves", 1)], wiktionary=embedded.file("glosses.csv", glosses))
    wanted = {"leaves": "An organ.", "leaving": "To go.", "saws": "A tool.", "cooks": "A chef."}
    wanted |= dict.fromkeys(["glasses", "aids", "cooked", "left"])
    assert graph.glosses(list(wanted)) == list(wanted.values())


@pytest.fixture(scope="module", params=["starter", pytest.param("subset", marks=pytest.mark.realdata)])
def everyday(request, tmp_path_factory):
    if request.param == "starter":
        yield request.getfixturevalue("starter").graph().lookup
        return
    with closing(Place(tmp_path_factory.mktemp("subset"), {})) as place:
        place.load(request.getfixturevalue("data") / "conceptnet/english-subset.csv.gz")
        yield place.graph().lookup


def test_english_that_the_graph_lacks_is_real(everyday):
    texts = "selfie stick,air fryer,doomscrolling,TikTok,espresso machine,vlog,QR code,C#,3d printer,crème brûlée,1984"
    assert [text for text in texts.split(",") if read_unknown(everyday, text).kind != "real"] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("toothbrsh", "toothbrush"),
        ("umbrela", "umbrella"),
        ("ice craem", "ice cream"),
        ("smoke alrm", "smoke alarm"),
        ("dinasour", "dinosaur"),
        ("air fryre", "air fryer"),
    ],
)
def test_a_misspelling_gets_its_correction(everyday, typed, meant):
    kind, suggestions = read_unknown(everyday, typed)
    assert (kind, suggestions[0]) == ("misspelling", meant)


def test_a_real_word_near_a_concept_stays_real(lookup):
    assert read_unknown(lookup, "moose") == ("real", ["mouse"])


def test_random_letters_are_not_real(everyday):
    chance = random.Random(0)
    texts = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))) for _ in range(50)]
    assert [text for text in texts if read_unknown(everyday, text).kind == "real"] == []
    for text in ("xkcdq", "zzzzq", "???", "\N{GRINNING FACE}", "qz " * 60, "x" * 200):
        assert read_unknown(everyday, text) == ("nonsense", [])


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
        ("book", "book"),
        ("doctor's", "doctor"),
        ("bee", "bee"),
        ("Ice", "ice"),
        ("cream", "cream"),
        ("ice-cream", "ice cream"),
        ("Wake up", "wake up"),
        ("book", "book"),
    ]
    assert [name for _, name in mentions(lookup, "ice cream", nested=True)] == ["ice cream", "ice", "cream"]
    assert mentions(lookup, "C# or C++ on .NET, not C.") == [("C++", "c++"), ("C", "c")]


@pytest.fixture(scope="module")
def phrased(tmp_path_factory):
    names = ["happening", "leave", "leave ice", "ice cream", "ice", "need", "need to", "milk", "eat chocolate", "eat"]
    names += ["chocolate", "put", "wet", "brush teeth", "teeth", "hot dog", "dog", "trash can", "have fun", "fun"]
    rows = [(name, "IsA", "thing", 1) for name in [*names, "wet umbrella"]]
    rows += [(name, "AtLocation", place, 1) for name in ("umbrella", "hot dog") for place in ("hall", "shop", "town")]
    return Place(tmp_path_factory.mktemp("phrased"), {}).load_rows(rows)


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("What happens if you leave ice cream?", ["leave", "ice cream"]),
        ("I need to buy milk", ["milk"]),
        ("It meets a need", ["need"]),
        ("My dog ate chocolate", ["dog", "eat chocolate", "chocolate"]),
        ("Where would you put a wet umbrella?", ["wet umbrella", "umbrella"]),
        ("I brush my teeth", ["brush teeth", "teeth"]),
        ("A hot dog in the trash can", ["hot dog", "trash can"]),
        ("They were having fun", ["have fun", "fun"]),
    ],
)
def test_grounding_gives_what_a_text_is_about(phrased, text, concepts):
    assert [name for _, name in mentions(phrased.lookup, text)] == concepts


def test_a_question_is_about_its_noun_before_its_verb(phrased):
    assert link_choices(phrased, "Where would you put a wet umbrella?", None, [])[0][0] == "umbrella"
    assert link_choices(phrased, "Why leave milk?", None, [])[0] == ["milk", "leave"]


def test_the_normal_form_keeps_a_word_that_is_all_there_is():
    assert [normal(text) for text in ("the", "to", "to the moon", "u.s. state")] == ["the", "to", "moon", "u.s state"]
