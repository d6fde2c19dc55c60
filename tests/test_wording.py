import pytest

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
"""


@pytest.mark.parametrize("row", CLAUSES.strip().splitlines())
def test_an_assertion_reads_as_english(row):
    head, relation, tail, expected = row.split(" | ")
    assert clause(head, relation, tail) == expected
