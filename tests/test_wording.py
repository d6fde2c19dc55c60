import csv
import random
import subprocess
import sys
from importlib.resources import files

import pytest

from conceptpath.graph import relations
from conceptpath.graph.wording import clause

CLAUSES = """
carrots | AtLocation | refrigerator | carrots are found in a refrigerator
umbrella | UsedFor | stay dry | an umbrella is used for staying dry
rain | CausesDesire | stay dry | rain makes you want to stay dry
cheese | MadeOf | milk | cheese is made of milk
squirrel | Desires | acorns | a squirrel wants acorns
bee | CapableOf | make honey | a bee can make honey
bake cake | HasPrerequisite | flour | baking a cake requires flour
oak | IsA | tree | an oak is a kind of tree
boat | AtLocation | lake | a boat is found on a lake
student | AtLocation | school | a student is found at school
wheel | PartOf | car | a wheel is part of a car
bread | ReceivesAction | toasted | bread can be toasted
scissors | UsedFor | cut paper | scissors are used for cutting paper
air fryer | UsedFor | cook food quickly | an air fryer is used for cooking food quickly
smartwatch | HasA | battery | a smartwatch has a battery
children | Desires | go to school | children want to go to school
dogs | NotDesires | left alone | dogs do not want to be left alone
penguins | NotCapableOf | fly | penguins cannot fly
knife | CapableOf | cutting food | a knife can cut food
sun | Causes | sunburn | the sun causes sunburn
paris | PartOf | france | paris is part of france
hour | PartOf | day | an hour is part of a day
unicorn | IsA | animals | a unicorn is a kind of animal
foot | IsA | part of leg | a foot is a part of a leg
giraffe | DefinedAs | tallest mammal | a giraffe is defined as the tallest mammal
go to store | HasPrerequisite | money | going to a store requires money
read book | MotivatedByGoal | learn new | reading a book is motivated by learning something new
hike | HasSubevent | might get hurt | hiking involves possibly getting hurt
hungry | CausesDesire | cook dinner | being hungry makes you want to cook dinner
playing chess | UsedFor | fun | playing chess is used for fun
rolling pin | AtLocation | kitchen | a rolling pin is found in a kitchen
light switch | RelatedTo | heat pump | a light switch is related to a heat pump
hose | UsedFor | water plant | a hose is used for watering a plant
snow | AtLocation | top of mountain | snow is found on top of a mountain
family | AtLocation | home | a family is found at home
towel | AtLocation | at hotel | a towel is found at a hotel
cake | ReceivesAction | bake | a cake can be baked
oil | ReceivesAction | found under ground | oil can be found under the ground
guitars | HasProperty | difficult to play | guitars are difficult to play
thermos | HasProperty | hot | a thermos is hot
salt and pepper | AtLocation | table | salt and pepper are found on a table
wind | AtLocation | outdoors | wind is found outdoors
bladder | CapableOf | full | a bladder can be full
calendar | UsedFor | scribble on | a calendar is used for scribbling on
run | HasSubevent | will get tired | running involves getting tired
scurry | MannerOf | run | scurrying is a way to run
feet | FormOf | foot | 'feet' is a form of 'foot'
hot | Antonym | cold | hot is the opposite of cold
get wet | Antonym | stay dry | getting wet is the opposite of staying dry
train | HasPrerequisite | ticket | train requires a ticket
store | HasSubevent | pay | store involves paying
hungary | dbpedia/capital | budapest | hungary has as its capital budapest
antibiotics | treats | sore throat | antibiotics treat a sore throat
nurse | work_at | hospital | a nurse works at a hospital
cars | manufacturer | toyota | cars have the manufacturer toyota
chef | MEMBER_OF | team | a chef is a member of a team
cats | NotEatenBy | mice | cats are not eaten by mice
oak | is_a | tree | an oak is a kind of tree
tickets | SoldBy | box office | tickets are sold by a box office
pills | has_side_effect | nausea | pills have the side effect nausea
pills | NotTreats | flu | pills do not treat flu
influenza | Causes | fever | influenza causes a fever
candle | AtLocation | birthday | a candle is found at a birthday
coin | AtLocation | piggy bank | a coin is found in a piggy bank
lantern | AtLocation | diwali | a lantern is found during diwali
cake | AtLocation | wedding reception | a cake is found at a wedding reception
pump | AtLocation | well | a pump is found in a well
leaking pipe | Causes | water damage | a leaking pipe causes water damage
wind | Causes | dry eyes | wind causes dry eyes
towel | UsedFor | dry hands | a towel is used for drying hands
hot pan | Causes | burn | a hot pan causes a burn
startup | Desires | funding | a startup wants funding
cold | CausesDesire | blanket | cold makes you want a blanket
interview | CausesDesire | iron shirt | an interview makes you want to iron a shirt
light fire | HasPrerequisite | match | lighting a fire requires a match
wedding | HasSubevent | exchanging vows | a wedding involves exchanging vows
heart | CapableOf | pump blood | a heart can pump blood
musician | CapableOf | play piano | a musician can play the piano
nest | MadeOf | twig | a nest is made of twigs
usb stick | LocatedNear | hdmi port | a usb stick is found near an hdmi port
e-bike | HasA | battery | an e-bike has a battery
tape measure | MannerOf | measure | a tape measure is a way to measure
"""


@pytest.mark.parametrize("row", CLAUSES.strip().splitlines())
def test_an_assertion_reads_as_english(row):
    head, relation, tail, expected = row.split(" | ")
    assert clause(head, relation, tail) == expected


COMPOUNDS = """
smoke alarm, paper clip, fire drill, water bottle, phone case, face mask, dog park, book club, light switch,
rocket launch, video game, pay rise, dance studio, camping chair, steering wheel, hard drive, down payment
"""


@pytest.mark.parametrize(
    "relation",
    ["UsedFor", "Causes", "HasPrerequisite", "HasSubevent", "MotivatedByGoal", "Desires", "CausesDesire", "AtLocation"],
)
def test_a_compound_noun_is_never_read_as_a_verb_phrase(relation):
    for compound in map(str.strip, COMPOUNDS.split(",")):
        text = clause(compound, relation, compound)
        assert text.startswith(f"a {compound} ")
        assert text.endswith(f" a {compound}")


@pytest.mark.parametrize(
    ("wording", "singular", "plural"),
    [
        ("is a treatment for", "is a treatment for", "are a treatment for"),
        ("often relieves", "often relieves", "often relieve"),
        ("doesn't cure", "doesn't cure", "don't cure"),
        ("  Downregulates ", "downregulates", "downregulate"),
        ("may ease", "may ease", "may ease"),
        (" ", "treats", "treat"),
    ],
)
def test_a_wording_agrees_with_its_subject(wording, singular, plural):
    assert clause("pill", "treats", "headache", {"treats": wording}) == f"a pill {singular} a headache"
    assert clause("pills", "treats", "headache", {"treats": wording}) == f"pills {plural} a headache"


def test_a_wording_replaces_only_its_own_relation():
    wordings = {"IsA": "is a type of"}
    assert clause("oak", "IsA", "tree", wordings) == "an oak is a type of tree"
    assert clause("oak", "HasA", "trunk", wordings) == "an oak has a trunk"


@pytest.mark.parametrize("relation", relations.PHRASES)
def test_every_relation_keeps_its_direction_and_its_negation(relation):
    text = clause("zorb", relation, "quux")
    assert text.index("zorb") < text.index("quux")
    assert ("not" in text) == relations.is_negative(relation)


def test_any_text_gives_a_tidy_clause_that_keeps_its_unknown_words():
    with (files("conceptpath.ingest") / "starter" / "starter-graph.csv").open(encoding="utf-8") as table:
        words = sorted({word for row in csv.DictReader(table) for word in row["tail"].split()})
    odd = ["of", "to", "and", "not", "be", "may", "very", "'s", "3", "é", "寿司", "a,b", "the", "", "Up", "zq9"]
    chance = random.Random(0)
    for _ in range(3000):
        head, tail = (
            " ".join(chance.choice(chance.choice([words, odd])) for _ in range(chance.randint(1, 4))) for _ in range(2)
        )
        text = clause(head, chance.choice([*relations.PHRASES, "treats", "Not_", "x"]), tail)
        assert text == " ".join(text.lower().split())
        assert text.count("zq9") == f"{head} {tail}".count("zq9")


def test_wording_imports_nothing_heavy():
    program = (
        "import sys; from conceptpath.graph.wording import clause; clause('cats', 'Desires', 'eat fish');"
        "print(sorted({'lemminflect', 'numpy', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
