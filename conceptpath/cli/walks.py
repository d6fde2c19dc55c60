"""`conceptpath walks`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option, echo


def walks(
    count: Annotated[int, Option(min=1, max=50_000_000, help="How many walks to accept.")] = 100_000,
    seed: Annotated[int, Option(help="A seed gives the same walks on either store.")] = 0,
    shares: Annotated[str, Option(help="The shares of walks with 1, 2 and 3 hops. [default: 10,8,6]")] = "",
    holdout: Annotated[bool, Option("--holdout", help="Leave out the calibration and test pairs.")] = False,
    questions: Annotated[Path | None, Option("--from", help="Start at the concepts of these questions.")] = None,
    out: Annotated[Path, Option(help="The walks go here, and their record beside it.")] = Path("walks.tsv"),
) -> None:
    """Sample random walks with Cypher, to train a generator on."""
    from conceptpath.base.progress import progress
    from conceptpath.base.settings import Settings
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.grounding import question_concepts
    from conceptpath.graph.holdout import SCHEME, Split
    from conceptpath.graph.store import open_store
    from conceptpath.graph.walk_files import GraphOutline, WalkRecord, check_destination, record_path, write_walks
    from conceptpath.graph.walks import SHARES, WalkPlan

    try:
        proportions = [float(share) for share in shares.split(",")] if shares else SHARES
    except ValueError:
        raise BadParameter("expected numbers, such as 10,8,6", param_hint="--shares") from None
    check_destination(out)
    settings = Settings()
    with closing(open_store(settings)) as store, progress("Walking", count) as advance:
        graph = Graph(store, settings.home)
        starts = question_concepts(graph.lookup, questions) if questions else None
        plan = WalkPlan(count, seed, proportions, holdout, starts)
        record = WalkRecord(
            graph=graph.fingerprint,
            outline=GraphOutline.of(graph.record),
            seed=seed,
            counts=plan.counts(),
            starts=len(starts) if starts else None,
            holdout=SCHEME if holdout else None,
            calibration=graph.held_out(Split.CALIBRATION) if holdout else [],
            test=graph.held_out(Split.TEST) if holdout else [],
        )
        write_walks(out, graph.walks(plan, advance=advance), record)
    lengths = ", ".join(f"{number:,} of {hops}" for hops, number in enumerate(record.counts, 1))
    echo(f"Wrote {count:,} walks to {out}: {lengths} hops.")
    if holdout:
        held = f"{len(record.calibration):,} calibration and {len(record.test):,} test assertions"
        echo(f"Held out {held}, listed in {record_path(out)}.")
