"""Splitting examples so that near twins stay on one side. A twin across the split would leak its label."""

from collections.abc import Hashable, Sequence

import numpy as np

from conceptpath.base.errors import InvalidRequest


def grouped_folds(labels: Sequence[int], groups: Sequence[str], count: int) -> list[list[int]]:
    """The places in each test fold. They depend on the data alone, so every model is tested on the same ones."""
    from sklearn.model_selection import StratifiedGroupKFold

    if len(set(groups)) < count or max(np.bincount(labels)) < count:
        raise InvalidRequest(f"{len(labels)} examples in {len(set(groups))} groups are too few for {count} folds.")
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=0)
    folds = [test.tolist() for _, test in splitter.split(labels, labels, groups)]
    if not all(folds):
        raise InvalidRequest(f"The groups are too uneven to fill {count} folds. Use fewer.")
    return folds


def sample_groups(groups: Sequence[Hashable], size: int) -> set[int]:
    """The places of whole groups, up to `size` examples. The same for every seed, and nested for growing sizes."""
    members: dict[Hashable, list[int]] = {}
    for place, group in enumerate(groups):
        members.setdefault(group, []).append(place)
    every, taken = list(members.values()), set[int]()
    for group_place in np.random.default_rng(0).permutation(len(every)):
        if len(taken) + len(every[group_place]) <= size:
            taken.update(every[group_place])
    return taken


def families(given: Sequence[str | None], parts: Sequence[Sequence[str]], least: int) -> list[str]:
    """Each example's group. One that is given none joins those with which it shares `least` of its parts."""
    if all(given):
        return [group or "" for group in given]
    from scipy.sparse.csgraph import connected_components
    from sklearn.preprocessing import MultiLabelBinarizer

    # A given group counts as that many shared parts, so that its members stay together.
    marks = [
        [*(" ".join(part.casefold().split()) for part in own), *(f"\0{n} {group}" for n in range(least) if group)]
        for group, own in zip(given, parts, strict=True)
    ]
    held = MultiLabelBinarizer(sparse_output=True).fit_transform(marks)
    return [f"\0{family}" for family in connected_components(held @ held.T >= least)[1]]
