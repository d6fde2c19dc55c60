"""Looking up whether an edge is one of the user's own assertions, which are true as given."""

from bisect import bisect_left

import numpy as np

from conceptpath.graph.origins import Triples
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import SYMMETRIC


class Trust:
    def __init__(self, record: GraphRecord, own: Triples | None = None) -> None:
        self._concepts, self._relations = record.concepts, len(record.relations)
        self._symmetric = [name in SYMMETRIC for name in record.relations]
        head, relation, tail = (column.astype(np.int64) for column in own or np.empty((3, 0)))
        self._keys = ((head * self._concepts + tail) * self._relations + relation).data
        self.any, self._all = len(head) > 0, len(head) == record.assertions

    def covers(self, here: int, label: int, there: int) -> bool:
        """For an edge that is on record."""
        if self._all or not self.any:
            return self._all
        if label % 2 or (self._symmetric[label // 2] and here > there):
            here, there = there, here
        key = (here * self._concepts + there) * self._relations + label // 2
        place = bisect_left(self._keys, key)
        return place < len(self._keys) and self._keys[place] == key
