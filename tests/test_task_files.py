"""The readers of questions, dialogues, stories and entailment corpora."""

import json
import random
import textwrap

import pyarrow as pa
import pytest
from pyarrow import parquet

from conceptpath.base.errors import BadFile
from conceptpath.base.questions import read_questions
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.dialogue.speakers import represent
from conceptpath.tasks.entailment.corpora import read_pairs
from conceptpath.tasks.story.reader import read_stories
from conceptpath.tasks.story.sentences import split_sentences

HUB = {"id": "1", "question": "Où?", "choices": {"label": ["A", "B"], "text": ["café", "sea"]}, "answerKey": "B"}
CHOICES = [{"label": "A", "text": "café"}, {"label": "B", "text": "sea"}]
TURNS = [{"num": "2", "speaker": "A", "text": "Tea?"}, {"num": "3", "speaker": "B", "text": "Café, please."}]
TREE = {"entailment": "1", "items": [{"tag": "dialog", "source": "SW1", "items": TURNS}, {"tag": "h", "text": "So."}]}
XML = (
    '<all><pair entailment="1"><dialog source="SW1"><turn num="2" speaker="A">Tea?</turn>'
    '<turn num="3" speaker="B">Café, please.</turn></dialog><h>So.</h></pair></all>'
)
STORY = {"story": ["Ann ate it.", "Ann saved it."], "label": 0, "breakpoint": 1}


@pytest.fixture(params=["clean", "windows"])
def saved(request, tmp_path):
    def save(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        if request.param == "windows":
            text = "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"
        (file := tmp_path / name).write_bytes(text.encode())
        return file

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", {"id": "1", "question": {"stem": "Où?", "choices": CHOICES}, "answerKey": "B"}),
        ("q.jsonl", HUB),
        ("q.json", [HUB]),
        ("q.JSONL", {"question_stem": "Où?", "choices": ["café", "sea"], "answer": "Sea"}),
        ("q.jsonl", {"ID": 1, "Question": {"Stem": "Où?", "Choices": CHOICES}, "AnswerKey": "b"}),
        ("q.csv", "question,A,B,C,answer\nOù?,café,sea,,b"),
        ("q.csv", "My quiz\n\nAnswer;Question;Choice 1;Choice 2\nsea;Où?;café;sea"),
    ],
)
def test_questions_read_the_same_in_every_layout(saved, name, content):
    [question] = read_questions(saved(name, content), answered=True)
    assert question[:6] == ("Où?", ["café", "sea"], None, "1", ("A", "B"), 1)


def test_any_white_space_is_a_space(saved):
    [question] = read_questions(saved("q.csv", "question,a,b,answer\nWhy\xa0 so?,no\xa0way,yes,no\xa0way"))
    assert (question.stem, question.choices, question.answer) == ("Why so?", ["no way", "yes"], 0)


def test_accents_match_however_they_are_composed(saved):
    assert read_questions(saved("q.csv", "question,a,b,answer\nWhere?,sea,caf\xe9,Cafe\u0301"))[0].answer == 1
    [dialogue] = read_dialogues(saved("d.txt", "A: Hi.\nJose\u0301: Ho.\nHypothesis: Jose\u0301 is here."), False)
    shown = [("SpeakerA", "Hi."), ("SpeakerB", "Ho.")], "SpeakerB is here."
    assert represent(dialogue.turns, dialogue.hypothesis, "tags") == shown


def test_questions_are_read_from_parquet(tmp_path):
    parquet.write_table(pa.Table.from_pylist([HUB]), tmp_path / "q.parquet")
    assert read_questions(tmp_path / "q.parquet")[0].choices == ["café", "sea"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answerKey": "F"}, "neither a label"),
        ({"answerKey": ""}, "no answer"),
        ({"choices": ["one"]}, "choices: expected at least 2 items, found 1"),
        ({"choices": "ab"}, "expected a"),
        ({"question": " "}, "empty"),
        ({"question": "x" * 2001}, "at most 2,000 characters"),
        ({"id": "1"}, "also that of line 1"),
    ],
)
def test_a_bad_question_is_named_by_its_line(saved, change, cause):
    with pytest.raises(BadFile, match=f"q.jsonl, line 2: .*{cause}"):
        read_questions(saved("q.jsonl", f"{json.dumps(HUB)}\n{json.dumps(HUB | {'id': '2'} | change)}"), True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.json", [TREE]),
        ("d.xml", XML),
        ("d.jsonl", {"dialogue": "A: Tea?\nB: Café, please.", "hypothesis": "So.", "label": True}),
        ("d.txt", "A: Tea?\n\nB : Café,\n  please.\n\nHYPOTHESIS: So.\nEntailed: Yes"),
        ("d.xml", XML.replace("turn", "Turn").replace("speaker", "SPEAKER")),
        ("d.csv", 'Talks\nHypothesis;Dialogue;Entailed\nSo.;"A: Tea?\nB: Café, please.";yes'),
        *(
            ("d.txt", f"{turns}\nHypothesis: So.\nEntailed: 1")
            for turns in (
                "Meeting notes\nA: Tea?\nB: Café, please.",
                "# Who wants tea?\n**A:** Tea?\n**B**: Café, please.",
                "Title: Tea\n1. A: Tea?\n2. B\uff1aCafé, please.",
                "[00:01] A: Tea?\n10:30 PM - B: Café, please.",
                "A (00:01:02): Tea?\nB\tCafé, please.",
            )
        ),
    ],
)
def test_dialogues_read_the_same_in_every_layout(saved, name, content):
    [dialogue] = read_dialogues(saved(name, content), labelled=True)
    assert [(turn.speaker, turn.text) for turn in dialogue.turns] == [("A", "Tea?"), ("B", "Café, please.")]
    assert (dialogue.hypothesis, dialogue.label) == ("So.", True)


def test_a_transcript_holds_any_speakers_and_several_hypotheses(saved):
    text = "Dr. Zoë Li: Come at\n10:30, then.\nSam: ok\nHypothesis: One.\nHypothesis: Two.\nKim: Hi.\nLou: Hi."
    dialogues = read_dialogues(saved("d.txt", text), False, hypothesis="Three.")
    assert [(d.turns[0].speaker, d.hypothesis) for d in dialogues[1:]] == [("Dr. Zoë Li", "Two."), ("Kim", "Three.")]
    assert dialogues[0].turns[0].text == "Come at 10:30, then."


def test_no_line_is_given_to_the_wrong_speaker_or_dialogue(saved):
    text = "Ann: Pets?\nBen (laughs):3 cats, and\n  one rule: food.\nHypothesis: Ben has\ncats."
    for title in ("\nTalk 2", "\n\nTalk 2", "\n# Why?", "\nEntailed: yes\nTalk 2"):
        first, second = read_dialogues(saved("d.txt", f"{text}{title}\nKim: Hi."), False, hypothesis="So.")
        assert [turn.text for turn in first.turns] == ["Pets?", "(laughs) 3 cats, and one rule: food."]
        assert (first.hypothesis, second.turns[0].speaker) == ("Ben has cats.", "Kim")


def test_acts_are_joined_on_conversation_and_turn_number(saved):
    turns = [{"num": 3, "act_tag": ["sd"], "text": ["other words"]}, {"num": 2.0, "act_tag": ["qy"], "text": ["x"]}]

    def read(items):
        return read_dialogues(saved("d.xml", XML), True, saved("acts.json", [{"source": "sw1", "items": items}]))

    assert [turn.acts for turn in read(turns)[0].turns] == [["qy"], ["sd"]]
    with pytest.raises(BadFile, match=r"d.xml, record 1: .*no acts for turn 2"):
        read(turns[:1])
    with pytest.raises(BadFile, match=r"acts.json, record 1: turn 2 has 2 acts for 1"):
        read([turns[0], turns[1] | {"act_tag": ["qy", "b"]}])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.json", [TREE, {"dialogue": [], "hypothesis": "So.", "id": 7}], r"record 2 \(id 7\): the dialogue is empty"),
        ("d.json", [TREE | {"entailment": "maybe"}], "record 1: the label 'maybe' is unknown"),
        ("d.json", [{"dialogue": [3]}], "record 1: dialogue, item 1: expected a"),
        ("d.txt", "Hello there.\nA: Hi.", "line 1: a dialogue starts with"),
        ("d.txt", "A: Hi.\nHypothesis: So.\n\nHello.\nB: Ho.", "line 4: a dialogue starts with"),
        ("d.csv", "who,what\nA,Hi.", "found no header"),
        ("d.txt", "A: Hi.", "line 1: the dialogue has no hypothesis"),
        ("d.xml", '<!DOCTYPE all [<!ENTITY tea "Tea">]>' + XML.replace("Tea", "&tea;"), "never expanded"),
        ("d.xml", XML[:-3], "not well-formed"),
    ],
)
def test_a_bad_dialogue_is_named_by_its_record(saved, name, content, message):
    with pytest.raises(BadFile, match=message):
        read_dialogues(saved(name, content), labelled=True)


def test_stories_are_read_from_the_eat_layout_and_from_paragraphs(saved):
    assert read_stories(saved("s.json", [STORY]), True)[0][:3] == (STORY["story"], False, 1)
    stories = read_stories(saved("s.txt", "Ann ate it. Ann\nsaved it.\n\n \nOne line\nand another"), False)
    assert [story.sentences for story in stories] == [STORY["story"], ["One line", "and another"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", "The Cake\n\nAnn woke up. Ann ate it. Ann saved it."),
        ("s.txt", "# Who ate it?\nAnn woke up.\nAnn ate it.\nAnn saved it."),
        ("s.txt", "1. Ann woke up.\n2. Ann ate it\n3) Ann saved it."),
        ("s.txt", "- Ann woke up\n- Ann ate it\n- Ann saved it"),
        ("s.txt", "Ann woke up.\nAnn ate it\nAnn saved it."),
        ("s.csv", "Stories\nID;Story\n1;Ann woke up. Ann ate it. Ann saved it."),
        ("s.json", [{"Story": "Ann woke up. Ann ate it. Ann saved it."}]),
    ],
)
def test_stories_read_the_same_however_they_are_typed(saved, name, content):
    [story] = read_stories(saved(name, content), False)
    assert [sentence.rstrip(".") for sentence in story.sentences] == ["Ann woke up", "Ann ate it", "Ann saved it"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("The Cake\nAnn ate it. Ann saved it.", "line 1: the first line could be a title or a sentence"),
        ("Ann ate it. Ann saved it.\n\nBen woke up", "line 3: a story needs at least two"),
    ],
)
def test_an_ambiguous_line_of_a_story_is_named(saved, content, message):
    with pytest.raises(BadFile, match=message):
        read_stories(saved("s.txt", content), False)


def test_wrapping_never_changes_the_sentences():
    chance = random.Random(0)
    for _ in range(300):
        sentences = [
            f"Ann {' '.join(chance.choices(['saw', 'Ben', 'the', 'Eiffel', 'umbrella'], k=chance.randint(1, 25)))}."
            for _ in range(4)
        ]
        assert split_sentences(textwrap.fill(" ".join(sentences), chance.randint(50, 100))) == sentences


def test_sentences_end_where_a_reader_would_end_them():
    sentences = ["Mr. J. Lee left at 5 p.m. today.", '"Stop!" she said.', "So did I.", "it cost 2.50.", "The end"]
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"story": ["Alone."]}, "at least two sentences"),
        ({"story": ["One.", " "]}, "story"),
        ({"breakpoint": 2}, "out of range"),
        ({"breakpoint": 0}, "out of range"),
        ({"label": 1}, "-1, as the story is plausible"),
        ({"label": 2}, "label 2 is unknown"),
        ({"label": None}, "no label"),
    ],
)
def test_a_bad_story_is_named_by_its_record(saved, change, cause):
    with pytest.raises(BadFile, match=f"s.json, record 2: .*{cause}"):
        read_stories(saved("s.json", [STORY, STORY | change]), labelled=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.jsonl", {"premise": '"Go', "hypothesis": "Stay", "label": 2}),
        ("p.json", [{"Premise": '"Go', "Hypothesis": "Stay", "Label": 2.0}]),
        ("p.jsonl", {"evidence": '"Go', "claim": "Stay", "label": "REFUTES"}),
        ("p.tsv", 'sentence1_parse\tsentence1\tsentence2\tgold_label\n(S)\t"Go\tStay\tcontradiction\n(S)\ta\tb\t-'),
        ("p.csv", 'Premise,Hypothesis,Label\n"""Go",Stay,Contradiction'),
    ],
)
def test_corpora_read_the_same_in_every_layout(saved, name, content):
    assert read_pairs(saved(name, content)) == ([('"Go', "Stay", 2)], name.endswith("tsv"))


@pytest.mark.realdata
def test_the_real_files_are_read_whole(data):
    acts = data / "conversation/dialogue-acts.json"
    for name in ("dialogues.json", "dialogues.xml"):
        dialogues = read_dialogues(data / "conversation" / name, True, acts)
        assert (len(dialogues), sum(dialogue.label for dialogue in dialogues)) == (520, 282)
    assert sum(story.label for story in read_stories(data / "stories/stories.json", True)) == 233
    assert len(read_pairs(data / "nli/fever-symmetric.jsonl")[0]) == 708
    assert len(read_questions(data / "openbookqa/train.jsonl", True)) == 4957
