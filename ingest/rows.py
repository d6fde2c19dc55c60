"""What every reader shares: the check of a weight, and the choice of relations to keep."""

import math

from conceptpath.base.errors import InvalidRequest
from conceptpath.graph import relations
from conceptpath.graph.origins import is_thinned

FORM_OF = "FormOf"
# Joins a concept to an alias, which is all that format 1 kept of a FormOf row. No file can name this relation.
ALIAS = "(alias)"


def usable_weight(weight: float) -> float:
    if not math.isfinite(weight):
        raise ValueError("a weight is not finite")
    return weight


class RelationFilter:
    """`commonsense`, `all`, or a comma-separated list of relations."""

    def __init__(self, text: str) -> None:
        self.listed = {relations.key(name): name.strip() for name in text.split(",") if name.strip()}
        if not self.listed:
            raise InvalidRequest("--relations takes commonsense, all, or a list such as IsA,UsedFor.")
        self.name = ",".join(sorted(relations.standard_name(key) or key for key in self.listed))
        if self.name in ("commonsense", "all"):
            self.listed = {}
        self.one_hop = ["Synonym"] if self.name == "commonsense" else []

    def keeps(self, relation: str, in_dump: bool = False) -> bool:
        """Whether it becomes an edge. `commonsense` thins ConceptNet, and leaves a user's own rows be."""
        if self.name != "commonsense":
            return not self.listed or relations.key(relation) in self.listed
        return relation != FORM_OF and not (in_dump and is_thinned(relation))

    def reads(self, relation: str, in_dump: bool = False) -> bool:
        """Whether it is needed at all: FormOf serves lookup under every filter."""
        return relation == FORM_OF or self.keeps(relation, in_dump)
