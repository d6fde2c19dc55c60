"""A cache that cannot be trusted is made again."""

import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from conceptpath.base.caches import cached, save_cached
from conceptpath.tasks.qa.cache import Cache
from tests.graphs import random_rows


def _change_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) * 9 // 10] ^= 1
    file.write_bytes(content)


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "other content": lambda file: file.write_bytes(b"[1]" * 2000),
    "a changed byte": _change_a_byte,
    "a folder": lambda file: (file.unlink(), (file / "inner").mkdir(parents=True)),
    "a broken link": lambda file: (file.unlink(), file.symlink_to(file.parent / "nowhere" / "gone")),
}
damages = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
ANSWERS = {f"question {number}": f"answer {number} " * 5 for number in range(300)}


@damages
def test_a_damaged_file_is_not_used_and_can_be_saved_again(tmp_path, damage):
    entry = tmp_path / "cache" / "made-from.bin"
    save_cached(entry, lambda path: path.write_text("content"))
    damage(cached(entry))
    assert cached(entry) is None
    save_cached(entry, lambda path: path.write_text("content"))
    assert [file.read_text() for file in entry.parent.iterdir()] == [cached(entry).read_text()] == ["content"]


def test_a_damaged_index_is_built_again(embedded):
    wanted = np.array(embedded.load_rows(random_rows(0)).index.neighbours)
    [file] = embedded.home.glob("index/*.arrow")
    whole = file.read_bytes()
    for damage in DAMAGE.values():
        damage(file)
        assert (embedded.graph().index.neighbours == wanted).all()
        assert file.read_bytes() == whole


def _as_released(file):
    file.unlink()
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE answers (key TEXT PRIMARY KEY, value TEXT)")


def _of_another_graph(file):
    Cache(file.parent, "static", "other").put(dict.fromkeys(ANSWERS, "wrong"))
    file.with_name("static-other.sqlite").replace(file)


def assert_recovers(folder):
    cache = Cache(folder, "static", "graph")
    left = cache.get(list(ANSWERS))
    assert left.items() <= ANSWERS.items()
    cache.put(ANSWERS)
    assert cache.get(list(ANSWERS)) == ANSWERS


@pytest.mark.parametrize("damage", [*DAMAGE.values(), _as_released, _of_another_graph])
def test_damaged_knowledge_is_fetched_again(tmp_path, damage):
    Cache(tmp_path, "static", "graph").put(ANSWERS)
    damage(tmp_path / "static-graph.sqlite")
    assert_recovers(tmp_path)


def test_no_changed_bytes_give_wrong_knowledge(tmp_path):
    Cache(tmp_path, "static", "graph").put(ANSWERS)
    whole, chance = (file := tmp_path / "static-graph.sqlite").read_bytes(), random.Random(0)
    for _ in range(100):
        content = bytearray(whole)
        for _ in range(3):
            content[chance.randrange(chance.choice([120, 4200, len(whole)]))] = chance.randrange(256)
        file.write_bytes(content)
        assert_recovers(tmp_path)
