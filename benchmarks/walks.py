"""Accepted walks per second, against a NetworkX sampler, or on Neo4j against one query per walk.

All keep the same rules and the same shares of lengths.
"""

import random
import time

from benchmarks.harness import arguments, edge_rows, loaded_place, show, timed
from benchmarks.peers import NetworkXSampler, accepted_walks
from conceptpath.graph.relations import UNWALKED, is_negative
from conceptpath.graph.walks import WalkPlan

HOP = """
CALL (c{0}, seen, used) {{
  MATCH (c{0})-[e]-(next:Concept) WHERE NOT e.relation IN used AND NOT next IN seen
  WITH next, collect(e) AS edges ORDER BY rand() LIMIT 1
  RETURN next AS c{1}, edges[toInteger(rand() * size(edges))] AS e
}}
WITH c{1}, seen + c{1} AS seen, used + e.relation AS used, walk + [e.relation, startNode(e) = c{1}, c{1}.name] AS walk
"""


def main():
    options = arguments(__doc__, count=200_000, queries=3000)
    chance = random.Random(0)
    with loaded_place(options) as place:
        graph = place.graph()
        negatives = list(filter(is_negative, graph.relations))
        command = timed(lambda: place.run("walks", "--count", options.count).check_returncode())
        rate = options.count / timed(lambda: list(place.graph().walks(WalkPlan(options.count, seed=1))))
        show("Cypher walks, opening the graph included", f"{rate:,.0f} walks/s")
        show("`conceptpath walks`, start to finish", f"{options.count / command:,.0f} walks/s")

        if options.store == "embedded":
            rows = list(edge_rows(graph))
            began = time.perf_counter()
            sampler = NetworkXSampler(rows)
            load = time.perf_counter() - began
            seconds = timed(accepted_walks, sampler.attempt, options.count)
            total = seconds + load
            show(
                "NetworkX, already loaded",
                f"{options.count / seconds:,.0f} walks/s (Cypher is {rate * seconds / options.count:.2f}x)",
            )
            show(
                f"NetworkX with its {load:.1f} s load",
                f"{options.count / total:,.0f} walks/s (Cypher is {rate * total / options.count:.2f}x)",
            )
            return

        start = "MATCH (c0:Concept {graph: $graph, id: $id}) WITH c0, [c0] AS seen, $unused AS used, [c0.name] AS walk"
        queries = {
            hops: start + "".join(HOP.format(n, n + 1) for n in range(hops)) + "RETURN walk" for hops in (1, 2, 3)
        }
        with place.server.driver() as driver, driver.session() as session:

            def attempt(hops):
                unused = [*UNWALKED, *(negatives if hops > 1 else ())]
                concept = chance.randrange(graph.record.concepts)
                return session.run(queries[hops], graph=graph.record.name, id=concept, unused=unused).value()

            accepted_walks(attempt, options.queries)  # Compiles the queries and warms the server.
            baseline = options.queries / timed(accepted_walks, attempt, options.queries)
        show("one query per walk", f"{baseline:,.0f} walks/s (batched is {rate / baseline:.1f}x)")


if __name__ == "__main__":
    main()
