"""Who said what, in the forms that dialogues are saved in, and who a hypothesis is about."""

import json
import random
from pathlib import Path

import pytest

from conceptpath.base.errors import BadFile, BadRecord
from conceptpath.tasks.dialogue.reader import dialogue_of, read_dialogues
from conceptpath.tasks.dialogue.speakers import represent

CASES = Path(__file__).parent / "cases/dialogues"
TEA = [("Ann", "Tea?"), ("Ben Li", "Yes, please.")]
SRT = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n{}\n"


def said(dialogue):
    dialogue = dialogue_of(dialogue, "So.") if isinstance(dialogue, str) else dialogue
    return [(turn.speaker, turn.text) for turn in dialogue.turns]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_dialogues(tmp_path / name, False, hypothesis="So.")

    return read


@pytest.mark.parametrize(
    ("name", "turns"),
    [
        ("captions.vtt", [("Host", "Is the oven on?"), ("Guest", "No, I turned it off.")]),
        ("whatsapp.txt", [("Driver", "I am outside."), ("Rider", "Coming down now.")]),
        ("chat-json.jsonl", [("user", "My kettle leaks."), ("assistant", "Unplug it first.")]),
        (
            "odd-speakers.txt",
            [("Nurse", "Who is on call tonight?"), ("Surgeon, ward 2", "I am."), ("@porter", "I am off.")],
        ),
    ],
)
def test_sample_files(name, turns):
    [dialogue] = read_dialogues(CASES / name, False, hypothesis="So.")
    assert said(dialogue) == turns


@pytest.mark.parametrize(
    "form",
    [
        "14/03/2024, 09:05 - {}: {}",
        "\u200e[14.03.24, 9:05:12\u202fPM] {}: {}",
        "2024-03-14 09:05 - {}: {}",
        "14/3/24 9:05 p. m. - {}: {}",
        "14/03/2024 à 09:05 - {}: {}",
        "14 mars 2024, 09:05 - {}: {}",
        "[2024年3月14日 下午9:05] {}: {}",
        "3/14/24,  9:05 vorm. - {}: {}",
        "14.3.2024 09.05 - {}: {}",
        "Thu, Mar 14, 2024, 9:05 AM - {}: {}",
        "[9:05 AM, 3/14/2024] {}: {}",
        "[2024-03-14T09:05:00Z] <{}> {}",
        "[9:05 AM]{}: {}",
        "09:05:12 From {} to Everyone: {}",
        "[{}] {}",
        "{}  9:05 AM\n{}",
        "{} 9:05 AM\n{}",
        "{}\n  9:05 AM\n{}",
        "{} [9:05 AM]\n{}",
        "{} \u2014 Today at 9:05 AM\n{}",
        "{} \u2014 03/14/2024 9:05 AM\n{}",
        "{}, [14.03.2024 09:05]\n{}\n",
        "[9:05 AM] {}\n{}",
        "{}:\n{}",
    ],
)
def test_a_chat_gives_the_same_turns_however_it_was_copied(form):
    assert said("\n".join(form.format(*turn) for turn in TEA)) == TEA


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.srt", SRT.format("Ann: <i>Tea?</i>\n- Ben Li: Yes,", "please.")),
        ("d.vtt", "WEBVTT\n\nNOTE Cy: no\n\n00:01.000 --> 00:02.000\n<v Ann>Tea?</v>\n<v.loud Ben Li>Yes,\nplease."),
        ("d.json", [{"role": name, "content": [{"type": "text", "text": text}]} for name, text in TEA]),
        ("d.jsonl", {"conversations": [{"from": name, "value": text} for name, text in TEA]}),
        ("d.jsonl", {"Dialog": [f"{name}: {text}" for name, text in TEA]}),
        ("d.csv", 'Speaker,Text\nAnn,Tea?\nBen Li,"Yes, please."'),
        ("d.txt", "Standup - 10:30\nDate: 3 May\nAnn: Tea?\nBen Li: Yes, please."),
    ],
)
def test_captions_and_messages_give_the_same_turns(read, name, content):
    assert list(map(said, read(name, content))) == [TEA]


def test_rows_of_turns_are_gathered_by_conversation(read):
    rows = "conversation_id,speaker,text,hypothesis\n1,A,Hi.,One.\n1,B,Ho.,One.\n2,A,Go.,"
    assert [(len(d.turns), d.hypothesis, d.id) for d in read("d.csv", rows)] == [(2, "One.", 1), (1, "So.", 2)]


@pytest.mark.parametrize(
    "name",
    [
        "Ben 🎸",
        "+44 7700 900123",
        "Smith, Ann",
        "ben_99",
        "The doctor",
        "Me",
        "My boss",
        "IT support",
        "Sun",
        "Doctor Who",
        "Mary Ann de la Cruz",
        "李",
    ],
)
def test_any_name_starts_a_turn(name):
    assert said(f"Ann: Tea?\n{name}: No.") == [("Ann", "Tea?"), (name, "No.")]


@pytest.mark.parametrize(
    "line",
    [
        "First thing: buy milk.",
        "PS: call me.",
        "Step 2: stir.",
        "Tomorrow: the dentist.",
        "Here is what we need: eggs.",
        "Monday 10:30 sharp",
        "see https://example.org/a",
        "great :D",
        "nice :tada:",
        "- milk",
    ],
)
def test_a_sentence_with_a_colon_stays_with_its_speaker(line):
    assert said(f"Ann: Listen.\n{line}\nBen: Fine.") == [("Ann", f"Listen. {line}"), ("Ben", "Fine.")]


def test_in_a_stamped_chat_only_a_stamp_starts_a_turn():
    chat = "1/2/24, 9:05 - Ann added Ben\n1/2/24, 9:05 - Ann: Bring\nCy: wine\n1/2/24, 9:06 - Ben left"
    dialogue = dialogue_of(chat, "So.")
    assert (said(dialogue), len(dialogue.skipped)) == ([("Ann", "Bring Cy: wine")], 2)
    assert said("Ann  9:05\nMeet at 10:30\n9:06\nok\nBen  9:07\nNo.") == [("Ann", "Meet at 10:30 ok"), ("Ben", "No.")]


@pytest.mark.parametrize(
    ("text", "cause", "remedied", "turns"),
    [
        ("where are my keys\nBen: Here.", "line 1: a dialogue starts", "Ann: where are my keys\nBen: Here.", 2),
        ("Where are my keys\nBen: Here.", "line 1: a dialogue starts", "# Where are my keys\nBen: Here.", 1),
        ("Ann: Tea?\nBen - not me.", "line 2: 'Ben' could be a speaker", "Ann: Tea?\n  Ben - not me.", 1),
        ("A: Hi.\nthe tall man at the door: Ho.", "could be a speaker", "A: Hi.\n**the tall man at the door**: Ho.", 2),
        ("A: Hi.\nthe tall man at the door: Ho.", "could be a speaker", "A: Hi.\n the tall man at the door: Ho.", 1),
        (SRT.format("A: Hi.", "- Ho."), "cue 2 changes the speaker", SRT.format("A: Hi.", "- B: Ho."), 2),
        (SRT.format("Hi.", "Ho."), "cue 1: a dialogue starts", SRT.format("A: Hi.", "Ho."), 1),
        ("A: Hi.\nHypothesis: So.\nB: Ho.", "line 3: a second dialogue", "A: Hi.\nHypothesis: So.", 1),
    ],
)
def test_an_unclear_line_is_refused_with_a_remedy_that_works(text, cause, remedied, turns):
    with pytest.raises(BadRecord, match=cause):
        said(text)
    assert len(said(remedied)) == turns


def test_a_broken_cue_is_not_passed_over(read):
    for name, content in (("d.srt", SRT.replace("03,000 -->", "03,000 ->")), ("d.vtt", "WEBVTT\n\nA: Hi.")):
        with pytest.raises(BadFile, match="is not in a cue"):
            read(name, content.format("A: Hi.", "B: Ho."))


def test_lines_that_nobody_said_are_listed_and_are_no_speakers():
    dialogue = dialogue_of("Pets\nBen: I have cats.\nHypothesis: Ben has dogs.\nEntailed: no", "Ben has cats.")
    assert (said(dialogue), dialogue.hypothesis) == ([("Ben", "I have cats.")], "Ben has cats.")
    assert dialogue.skipped == ("Pets", "Hypothesis: Ben has dogs.", "Entailed: no")


@pytest.mark.parametrize("after", ["", "\nEntailed: yes", "\nKim: Hi."])
@pytest.mark.parametrize(
    "hypothesis", ["Ben saw Dr.\nLee", "Ben left at 5 p.m.\non Monday", "Ben is in the U.S.\nArmy"]
)
def test_a_hypothesis_may_wrap_after_an_abbreviation(read, hypothesis, after):
    assert read("d.txt", f"Ben: Hi.\nHypothesis: {hypothesis}{after}")[0].hypothesis == " ".join(hypothesis.split())


def test_no_word_is_lost_whatever_the_lines():
    forms = ["Ann: {}", "ben: {}", "{}", "  {}.", "Note: {}", "# {}", "", "1/2/24, 9:05 - {}", "1/2/24, 9:05 - Cy: {}"]
    forms += ["Cy  9:05\n{}", "Hypothesis: {}.", "Entailed: {}", "[00:01] {}", "Dee (waves): {}", "- {}"]
    chance, accepted = random.Random(0), 0
    for _ in range(1000):
        text = "\n".join(chance.choice(forms).format(f"{chance.choice('wW')}ord{n}") for n in range(5))
        try:
            dialogue = dialogue_of(text, "So.")
        except BadRecord:
            continue
        accepted, kept = accepted + 1, str([said(dialogue), dialogue.skipped])
        assert all(kept.count(f"ord{n}") == text.count(f"ord{n}") for n in range(5)), text
    assert accepted > 300


@pytest.mark.parametrize(
    ("speaker", "hypothesis", "shown"),
    [
        ("Priya Shah", "Priya will bring wine.", "SpeakerA will bring wine."),
        ("Priya Shah", "kim called priya and Ms. Shah", "SpeakerB called SpeakerA and SpeakerA"),
        ("Priya Shah", "Priya Patel and Raj Shah came.", "Priya Patel and Raj Shah came."),
        ("Dr. Zoë Li", "Dr Li is Zoë's name.", "SpeakerA is SpeakerA's name."),
        ("Ben", "ben has cats", "SpeakerA has cats"),
        ("BEN 🎸", "Kim likes Ben.", "SpeakerB likes SpeakerA."),
        ("@porter", "The porter is off.", "SpeakerA is off."),
        ("Surgeon, ward 2", "The surgeon is on ward 2.", "SpeakerA is on ward 2."),
        ("+44 7700 900123", "+44 7700 900123 is late.", "SpeakerA is late."),
        ("user", "Kim helps the user, and is a user.", "SpeakerB helps SpeakerA, and is a user."),
        ("Will", "will will call", "SpeakerA will call"),
        ("Bill", "kim paid the bill", "SpeakerB paid the bill"),
        ("Head Nurse", "Kim hurt her head.", "SpeakerB hurt her head."),
        ("B", "B takes vitamin B.", "SpeakerB takes vitamin B."),
        ("A", "A dog barks.", "A dog barks."),
    ],
)
def test_a_hypothesis_may_name_a_speaker_in_any_usual_way(speaker, hypothesis, shown):
    assert represent(dialogue_of(f"{speaker}: Hi.\nKim: Hi.", "So.").turns, hypothesis, "tags")[1] == shown


def test_a_shared_name_is_nobodys_and_a_word_in_a_turn_stays_a_word():
    turns = dialogue_of(
        "Ann Li: Will you ask the nurse, ben?\nAnn Wu: Hi.\nWill: Hi.\nNurse: Hi.\nBen: Hi.", "So."
    ).turns
    shown, hypothesis = represent(turns, "Ann saw Wu.", "tags")
    assert (shown[0][1], hypothesis) == ("Will you ask the nurse, SpeakerE?", "Ann saw SpeakerB.")
