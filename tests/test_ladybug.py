import json
from contextlib import closing

import pytest

from conceptpath.base.errors import NewerFormat, StoreDamaged
from tests.graphs import random_rows
from tests.places import Place, stored_edges


def zero_part(file):
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content[: len(content) // 2] + bytes(len(content) - len(content) // 2))


def test_a_damaged_database_is_rebuilt_from_its_copies(embedded):
    edges = stored_edges(embedded.load_rows(random_rows(1)))
    zero_part(next(embedded.home.rglob("*.lbug")))
    assert stored_edges(embedded.graph()) == edges


def test_a_database_of_another_storage_format_is_rebuilt(embedded):
    edges = stored_edges(embedded.load_rows(random_rows(1)))
    file = next(embedded.home.rglob("*.lbug"))
    old = file.rename(file.with_name(f"storage1-{file.name.partition('-')[2]}"))
    assert stored_edges(embedded.graph()) == edges
    assert not old.exists()


def test_damage_beyond_repair_is_named_and_a_new_load_mends_it(embedded):
    edges = stored_edges(embedded.load_rows(random_rows(1)))
    zero_part(next(embedded.home.rglob("*.lbug")))
    zero_part(next(embedded.home.rglob("Assertion.parquet")))
    with pytest.raises(StoreDamaged, match=r"Assertion\.parquet.*ingest"):
        embedded.graph()
    assert stored_edges(embedded.load_rows(random_rows(1))) == edges


def test_a_newer_format_is_neither_opened_nor_replaced(embedded):
    embedded.load_rows(random_rows(1))
    pointer = embedded.home / "graphs" / "live.json"
    pointer.write_text(json.dumps({"format": 99}))
    for attempt in (embedded.graph, lambda: embedded.load_rows(random_rows(2))):
        with pytest.raises(NewerFormat, match="format 99"):
            attempt()


@pytest.mark.parametrize("name", ["it's my föld er", "data [old]"])
def test_home_may_have_any_name(tmp_path, name):
    (tmp_path / name).mkdir()
    with closing(Place(tmp_path / name, {})) as place:
        assert stored_edges(place.load_rows([("oak", "IsA", "tree", 1)])) == [("oak", "IsA", "tree", 1.0)]
