"""Read the loaded graph with py2neo: python examples/read_with_py2neo.py umbrella

py2neo is end of life, and ConceptPath itself uses the official driver. This is for code that still has it.
"""

import os
import sys

from py2neo import Graph

user = os.environ.get("CONCEPTPATH_NEO4J_USER", "neo4j")
graph = Graph(os.environ["CONCEPTPATH_NEO4J_URI"], auth=(user, os.environ["CONCEPTPATH_NEO4J_PASSWORD"]))

# An earlier graph may still be in the database, so always go through the node that names the live one.
edges = graph.run(
    """MATCH (live:ConceptPath), (head:Concept {graph: live.graph, name: $name})-[edge]->(tail)
       RETURN head.name, type(edge), tail.name, edge.weight ORDER BY edge.weight DESC, tail.name LIMIT 10""",
    name=sys.argv[1],
)
for edge in edges:
    print(*edge, sep="\t")
