"""Model-written questions of kinds that benchmarks lack, such as yes or no. A line has the right choice first."""

from pathlib import Path
from random import Random

from conceptpath.base.questions import Question
from conceptpath.tasks.written import Split, written_lines


def everyday_questions(split: Split) -> list[Question]:
    questions = []
    for number, (stem, *choices) in written_lines(Path(__file__).with_suffix(".txt"), split):
        shuffled = Random(number).sample(choices, len(choices))
        questions.append(Question(stem, shuffled, id=f"everyday-{number}", answer=shuffled.index(choices[0])))
    return questions
