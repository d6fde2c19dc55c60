"""What /docs shows beyond the queries' own fields: a request that works for each route, and the API key."""

from typing import Any

from conceptpath.service.admission import OPEN_ROUTES

# Each works on the starter graph and on ConceptNet. The tasks' queries have examples of their own.
PARAMETERS: dict[str, dict[str, Any]] = {
    "/paths": {"head": "rain", "tail": "umbrella"},
    "/tails": {"head": "umbrella", "relation": "UsedFor"},
    "/concepts": {"prefix": "umb"},
    "/concepts/{text}": {"text": "umbrella"},
    "/query": {"start": "/c/en/umbrella", "rel": "/r/UsedFor"},
    "/c/{uri}": {"uri": "en/umbrella"},
    "/r/{uri}": {"uri": "UsedFor"},
    "/a/{uri}": {"uri": "[/r/AtLocation/,/c/en/revolving_door/,/c/en/bank/]"},
    "/d/{uri}": {"uri": "conceptnet"},
    "/s/{uri}": {"uri": "resource/verbosity"},
    "/uri": {"language": "en", "text": "revolving door"},
    "/related/{uri}": {"uri": "c/en/umbrella"},
    "/relatedness": {"node1": "/c/en/rain", "node2": "/c/en/umbrella"},
}
BODIES: dict[str, dict[str, Any]] = {
    "/paths/batch": {"pairs": [{"head": "rain", "tail": "umbrella"}, {"head": "cow", "tail": "cheese"}], "limit": 3},
    "/check": {
        "paths": [["bee", "CapableOf", "make honey"], ["rain", "CausesDesire", "stay dry", "_UsedFor", "umbrella"]]
    },
    "/facts": {"text": "Can a penguin fly?", "limit": 5},
    "/subgraphs": {"questions": [{"question": "What do cows give?", "choices": ["milk", "rain"]}], "max_nodes": 20},
    "/ground": {"text": "A dog in the rain"},
    "/walks": {"count": 3, "starts": ["rain"]},
    "/related": {"concepts": {"bank": 1, "river": 2}, "limit": 10},
    "/relatedness": {"node1": "rain", "node2": "umbrella"},
}


def completed(schema: dict[str, Any], has_key: bool) -> dict[str, Any]:
    for route, examples in PARAMETERS.items():
        for parameter in schema["paths"][route]["get"]["parameters"]:
            if parameter["name"] in examples:
                parameter["example"] = examples[parameter["name"]]
    for route, body in BODIES.items():
        schema["paths"][route]["post"]["requestBody"]["content"]["application/json"]["example"] = body
    if has_key:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for route in schema["paths"].keys() - OPEN_ROUTES:
            for operation in schema["paths"][route].values():
                operation["security"] = [{"key": []}]
    return schema
