"""The routes for related concepts."""

from fastapi import FastAPI

from conceptpath.engine.engine import Engine


def add_related(app: FastAPI, engine: Engine) -> None:
    pass
