"""Refusing, adding and undoing: no load loses what is stored."""

import json
import random
from contextlib import closing

import pytest

from conceptpath.base.errors import InvalidRequest, RecordDamaged
from conceptpath.graph.origins import own_assertions
from conceptpath.ingest.load import STARTER_ASSERTIONS, undo
from tests.graphs import dump_row, entry, random_rows
from tests.places import Place, served_folder, stored_edges
from tests.saved_graphs import COW, EDGES, IN_FORMAT_1, SAVED

DUMP = dump_row("IsA", "oak", "tree", 2) + dump_row("IsA", "ox", "animal") + dump_row("FormOf", "kine", "cow")


def table(place, name, *rows):
    return place.file(name, "\n".join(["head,relation,tail,weight", *(",".join(map(str, row)) for row in rows)]))


def own(graph):
    name = graph.lookup.name
    triples = zip(*own_assertions(graph.reader, graph.record), strict=True)
    return sorted((name(head), graph.relations[relation], name(tail)) for head, relation, tail in triples)


def aliases(graph):
    return {row["name"]: row["aliases"] for row in graph.reader.run("concepts").to_pylist() if row["aliases"]}


def test_a_load_that_would_drop_a_file_is_refused(place):
    dump, mine = place.file("dump.csv", DUMP), table(place, "mine.csv", ("elm", "IsA", "tree", 1))
    place.load(STARTER_ASSERTIONS)
    stored = place.load(dump, mine, replace=False).record
    for files in ([mine], [mine, STARTER_ASSERTIONS]):
        with pytest.raises(InvalidRequest, match=r"would drop dump\.csv .* --add .* --replace"):
            place.load(*files, replace=False)
    assert place.store.live() == stored
    edited = table(place, "mine.csv", ("ash", "IsA", "tree", 1))
    assert place.load(dump.rename(dump.with_name("renamed.csv")), edited, replace=False).changed
    assert place.load(edited, replace=True).record.assertions == 1


def test_a_refusal_comes_before_the_download(embedded):
    embedded.load_rows([("elm", "IsA", "tree", 1)])
    with served_folder(embedded.folder) as url, pytest.raises(InvalidRequest, match=r"would drop edges\.csv"):
        embedded.load(f"{url}/absent.csv.gz", replace=False)


def test_one_file_never_stands_in_for_two_of_its_name(embedded):
    (embedded.folder / "other").mkdir()
    files = [table(embedded, name, (name, "IsA", "file", 1)) for name in ("facts.csv", "other/facts.csv")]
    embedded.load(*files)
    for add in (False, True):
        with pytest.raises(InvalidRequest, match=r"facts\.csv"):
            embedded.load(files[0], add=add, replace=False)


def test_adding_needs_no_old_file_and_keeps_the_options(place):
    dump = place.file("dump.csv", DUMP)
    options = {"relation_filter": "IsA,treats", "blocklists": [place.file("block.txt", "ox  # dull")]}
    glosses = place.file("w.jsonl", entry("oak", "A tree."))
    place.load(dump, table(place, "a.csv", ("tea", "treats", "cold", 1)), wiktionary=glosses, **options)
    for file in (dump, glosses, *options["blocklists"]):
        file.unlink()
    rows = [
        ("cow", "IsA", "animal", 1),
        ("ox", "IsA", "beast", 1),
        ("cow", "HasA", "horn", 1),
        ("oak", "IsA", "tree", 1),
    ]
    report = place.load(mine := table(place, "mine.csv", *rows), add=True)
    assert report.dropped == {"relation filtered out": 1, "blocked term": 1, "duplicate": 1}
    graph = place.graph()
    assert stored_edges(graph) == [("cow", "IsA", "animal", 1), ("oak", "IsA", "tree", 2), ("tea", "treats", "cold", 1)]
    assert aliases(graph) == {"cow": ["kine"]} and graph.glosses(["oak"]) == ["A tree."]
    assert own(graph) == [("cow", "IsA", "animal"), ("oak", "IsA", "tree"), ("tea", "treats", "cold")]
    assert not place.load(mine, add=True).changed

    place.load(table(place, "mine.csv", ("elm", "IsA", "tree", 1)), add=True)
    graph = place.graph()
    assert stored_edges(graph) == [("elm", "IsA", "tree", 1), ("oak", "IsA", "tree", 2), ("tea", "treats", "cold", 1)]
    assert own(graph) == [("elm", "IsA", "tree"), ("tea", "treats", "cold")]
    with pytest.raises(InvalidRequest, match="cannot change the stored graph's --relations"):
        place.load(mine, add=True, relation_filter="all")


def test_any_series_of_additions_gives_the_graph_of_one_load(embedded, tmp_path):
    chance, files = random.Random(0), {}
    for step, name in enumerate(["a.csv", "dump", "b.csv", "a.csv", "dump", "b.csv"]):
        rows = [(h, chance.choice([r, r, "FormOf"]), t, w) for h, r, t, w in random_rows(step, concepts=7)]
        if name == "dump":
            files[name] = embedded.file(name, "".join(dump_row(r, h, t, w) for h, r, t, w in rows))
        else:
            files[name] = table(embedded, name, *rows)
        added = embedded.load(files[name], add=True).record
    with closing(Place(tmp_path, {})) as fresh:
        assert added.fingerprint == fresh.load(*files.values()).record.fingerprint


def test_origin_is_part_of_the_fingerprint(embedded):
    from_dump = embedded.load(embedded.file("dump", dump_row("IsA", "oak", "tree"))).record
    assert [len(column) for column in own_assertions(None, from_dump)] == [0, 0, 0]
    from_table = embedded.load_rows([("oak", "IsA", "tree", 1)]).record
    assert from_dump.digest == from_table.digest and from_dump.fingerprint != from_table.fingerprint


def test_undo_returns_to_the_graph_before_even_after_a_failed_load(place, monkeypatch):
    first = place.load_rows([("oak", "IsA", "tree", 1)], wiktionary=place.file("w.jsonl", entry("oak", "A tree.")))
    with pytest.raises(InvalidRequest, match="no earlier graph"):
        undo(place.store)
    kept = place.load_rows([("oak", "IsA", "plant", 1)]).record
    last = place.load(add=True, wiktionary=place.file("w.jsonl", entry("oak", "A plant."))).record
    assert last.digest == kept.digest and place.graph().glosses(["oak"]) == ["A plant."]

    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(type(place.store), "_switch", lambda *_: 1 / 0)
        place.load_rows([("elm", "IsA", "tree", 1)])
    assert undo(place.store).record == kept == place.store.live()
    assert place.graph().glosses(["oak"]) == ["A tree."] and kept.glossary == first.record.glossary
    assert undo(place.store).record == last
    undo(place.store)
    place.load(table(place, "more.csv", ("elm", "IsA", "tree", 1)), add=True)
    assert place.graph().glosses(["oak"]) == ["A tree."] and undo(place.store).record == kept


def test_wordings_outlast_loads(embedded):
    plain = embedded.load_rows([("tea", "treats", "cold", 1)]).record
    worded = embedded.load(add=True, wordings={"Treats": "is a treatment for"}).record
    assert worded.digest == plain.digest and worded.fingerprint != plain.fingerprint
    embedded.load_rows([("oak", "IsA", "tree", 1)])
    added = embedded.load(table(embedded, "more.csv", ("rest", "TREATS", "cold", 1)), add=True).record
    assert added.wordings == {"TREATS": "is a treatment for"}
    assert undo(embedded.store).record.wordings == {"treats": "is a treatment for"}
    with pytest.raises(InvalidRequest, match="'traets', which is not a relation"):
        embedded.load(add=True, wordings={"traets": "cures"})
    assert embedded.load(add=True, wordings={"treats": ""}).record.wordings == {}


def test_the_starters_glosses_go_with_it_and_never_displace_real_ones(embedded):
    mine = table(embedded, "mine.csv", ("oak", "IsA", "tree", 1))
    embedded.load(STARTER_ASSERTIONS)
    assert embedded.load(mine, add=True).record.glossary.source.starter
    assert embedded.load(mine, replace=False).record.glossary is None
    embedded.load(add=True, wiktionary=embedded.file("w.jsonl", entry("oak", "A tree.")))
    assert embedded.load(STARTER_ASSERTIONS).record.glossary.source.name == "w.jsonl"


def test_the_dumps_generalisations_are_dropped_unless_they_are_asked_for(embedded):
    dump = embedded.file("dump", DUMP + dump_row("HasProperty", "italians", "lazy"))
    report = embedded.load(dump)
    assert report.dropped["generalisation about a group"] == 1 and report.record.assertions == 2
    mine = table(embedded, "mine.csv", ("italians", "HasProperty", "lazy", 1))
    assert embedded.load(mine, add=True).record.assertions == 3
    assert embedded.load(dump, keep_stereotypes=True).record.assertions == 3
    added = embedded.load(embedded.file("more", dump_row("HasProperty", "germans", "rude")), add=True).record
    assert added.keeps_stereotypes and added.assertions == 4


def test_glosses_are_chosen_for_the_graphs_edges(embedded):
    glosses = embedded.file(
        "w.jsonl", entry("bat", "A club for hitting a ball.", "A flying mammal of caves.", pos="noun")
    )
    embedded.load_rows([("bat", "UsedFor", "hit ball", 1), ("bat", "IsA", "club", 1)], wiktionary=glosses)
    assert embedded.graph().glosses(["bat"]) == ["A club for hitting a ball."]
    embedded.load_rows([("bat", "IsA", "mammal", 1), ("bat", "AtLocation", "cave", 1)])
    assert embedded.load(add=True, wiktionary=glosses).changed
    assert embedded.graph().glosses(["bat"]) == ["A flying mammal of caves."]
    assert not embedded.load(add=True, wiktionary=glosses).changed


@pytest.mark.parametrize("damage", ["damaged", "missing"])
def test_a_lost_pointer_loses_no_graph(saved_embedded, damage):
    place, pointer = saved_embedded, saved_embedded.home / "graphs" / "live.json"
    for _ in ("format 1", "format 2"):
        before = place.store.live()
        pointer.write_text("{") if damage == "damaged" else pointer.unlink()
        with pytest.raises(RecordDamaged, match=f"{damage}.*--undo"):
            place.load(STARTER_ASSERTIONS, replace=False)
        assert undo(place.store).record.fingerprint == before.fingerprint
        assert set(stored_edges(place.graph())) >= set(EDGES)
        place.load(table(place, "mine.csv", ("oak", "IsA", "tree", before.format)), add=True)


def test_damaged_rows_are_mended_by_loading_again(embedded):
    embedded.load_rows(random_rows(0))
    next(embedded.home.rglob("Rows.arrow")).write_bytes(b"")
    assert embedded.load(embedded.folder / "edges.csv").changed


@IN_FORMAT_1
def test_a_graph_of_format_1_is_added_to_and_returned_to(saved):
    old = saved.graph()
    assert own(old) == [("aspirin", "is_good_for", "pain")]
    saved.load(table(saved, "mine.csv", ("oak", "IsA", "tree", 1)), add=True)
    graph = saved.graph()
    assert stored_edges(graph) == sorted([*EDGES, ("oak", "IsA", "tree", 1)]) and graph.glosses(["cow"]) == [COW]
    assert own(graph) == [("aspirin", "is_good_for", "pain"), ("oak", "IsA", "tree")]
    assert undo(saved.store).record == old.record and stored_edges(saved.graph()) == EDGES

    undo(saved.store)
    saved.load(table(saved, "edges.csv", ("cow", "IsA", "animal", 1)), add=True)
    assert stored_edges(saved.graph()) == [("cow", "IsA", "animal", 1), ("oak", "IsA", "tree", 1)]


@IN_FORMAT_1
def test_a_graph_that_format_1_left_behind_is_returned_to(saved, request):
    old = saved.store.live()
    saved.load_rows([("oak", "IsA", "tree", 1)])
    if saved.store.engine == "ladybug":
        (saved.home / "graphs" / old.name / "record.json").unlink()
    else:
        with request.getfixturevalue("neo4j_server").driver() as driver:
            driver.execute_query("MATCH (p:ConceptPath) REMOVE p.previous_record")
    assert undo(saved.store).record.fingerprint == old.fingerprint
    assert stored_edges(saved.graph()) == EDGES and saved.graph().glosses(["cow"]) == [COW]


def test_the_same_files_really_load_over_format_1(saved_embedded):
    def load():
        return saved_embedded.load(SAVED / "edges.csv", wiktionary=SAVED / "glosses.jsonl", replace=False)

    assert load().changed and not load().changed


def test_what_format_1_did_not_keep_is_never_guessed_away(embedded):
    mine = table(embedded, "mine.csv", ("cow", "treats", "boredom", 1))
    record = embedded.load(embedded.file("dump", DUMP), mine).record
    old = record.model_dump(exclude={"origins", "rows", "blocked_lines"}) | {"format": 1}
    (embedded.home / "graphs" / "live.json").write_text(json.dumps(old))
    assert embedded.load(add=True, wordings={"treats": "cures"}).record.digest == record.digest

    edited = table(embedded, "mine.csv", ("elm", "IsA", "tree", 1))
    with pytest.raises(InvalidRequest, match="--blocklist"):
        embedded.load(edited, add=True)
    added = embedded.load(edited, add=True, blocklists=[embedded.file("block.txt", "")]).record
    assert added.pooled == ["dump", "mine.csv"] and added.assertions == 4
    assert aliases(embedded.graph()) == {"cow": ["kine"]}


def test_the_command_says_what_it_did(embedded):
    embedded.load(embedded.file("dump.csv", DUMP))
    table(embedded, "mine.csv", ("tea", "treats", "cold", 1))
    added = embedded.run("ingest", "--add", "mine.csv", "--wording", "treats=is a treatment for").stdout
    assert added.startswith("Added mine.csv.") and "3 assertions over 6 concepts from dump.csv, mine.csv" in added
    assert 'treats now reads "is a treatment for"' in added
    assert embedded.run("ingest", "--undo").stdout.startswith("Returned to the graph of 2 assertions")
