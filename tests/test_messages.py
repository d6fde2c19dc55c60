"""A bad request is told its field and the cause, and the examples in the schema are good ones."""

import pytest
from fastapi.testclient import TestClient

from conceptpath.base.errors import BadFile
from conceptpath.base.tables import read_table
from conceptpath.service.app import create_app
from tests.engines import static_engine

TURN = {"speaker": "Ann", "text": "Hi."}


@pytest.fixture(scope="module")
def http(starter):
    return TestClient(create_app(static_engine(starter), None, False))


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("/entailment", {"dialogue": 3, "hypothesis": "So."}, "dialogue: expected a list or text, found 3."),
        ("/entailment", {"dialogue": " ", "hypothesis": "So."}, "dialogue: the text is empty."),
        ("/entailment", {"dialogue": [], "hypothesis": "So."}, "dialogue: expected at least 1 item, found 0."),
        ("/entailment", {"dialogue": [TURN]}, "hypothesis: this is required."),
        (
            "/entailment",
            {"dialogue": [TURN, {"speaker": "Ben", "txt": ""}], "hypothesis": "So."},
            "dialogue, item 2, text: this is required; dialogue, item 2, txt: there is no such field.",
        ),
        ("/plausibility", {"story": ["One.", None]}, "story, item 2: expected text, found null."),
        ("/answer", {"question": "Why?", "choices": "a, b"}, "choices: expected a list, found 'a, b'."),
        (
            "/answer",
            {"question": "x" * 2001, "choices": ["a", "b"]},
            "question: expected at most 2,000 characters, found 2,001.",
        ),
        ("/evidence", {"questions": [3]}, "questions, item 1: expected an object, found 3."),
        ("/walks", {"count": 0}, "count: expected at least 1, found 0."),
        ("/walks", {"count": "few"}, "count: expected a whole number, found 'few'."),
        ("/walks", {"query": 1}, "query: there is no such field."),
        ("/walks", [], "body: expected an object, found a list."),
        (
            "/walks",
            dict.fromkeys("abcde"),
            "a: there is no such field; b: there is no such field; c: there is no such field; and 2 more.",
        ),
        ("/paths/batch", {"pairs": [], "direction": "up"}, "direction: expected 'both', 'out' or 'in', found 'up'."),
        (
            "/paths/batch",
            {"pairs": [], "order": "score"},
            "scores compare only within a source, so order=score needs a source other than auto.",
        ),
    ],
)
def test_a_bad_field_is_named_with_its_cause(http, route, body, message):
    response = http.post(route, json=body)
    assert (response.status_code, response.json()["error"]["message"]) == (422, message)


def test_a_body_that_is_not_json_says_so(http):
    def message(content, kind):
        return http.post("/ground", content=content, headers={"Content-Type": kind}).json()["error"]["message"]

    assert message('{"text": }', "application/json") == "body: this is not valid JSON, from character 10 on."
    assert "Content-Type: application/json" in message('{"text": "rain"}', "application/x-www-form-urlencoded")


def test_a_header_that_lacks_one_column_is_told_which(tmp_path):
    (file := tmp_path / "t.csv").write_text("word,meaning\ncow,an animal")
    with pytest.raises(BadFile, match="line 1: the header has no gloss column"):
        list(read_table(file, {"word": [], "gloss": []}, 2))


def test_the_examples_of_the_tasks_are_accepted(http):
    schema = http.get("/openapi.json").json()
    # A static service has no models, which it says only once it has read a request.
    for name, status in (("Evidence", 200), ("Answer", 503), ("Entailment", 503), ("Plausibility", 503)):
        [body] = schema["components"]["schemas"][f"{name}Query"]["examples"]
        assert http.post(f"/{name.lower()}", json=body).status_code == status
