from conceptpath.engine.engine import Engine
from conceptpath.engine.setup import Setup


def static_engine(place):
    """On either store: `conceptpath.open` would look for Neo4j in the environment."""
    return Engine(place.settings, Setup(static=True))
