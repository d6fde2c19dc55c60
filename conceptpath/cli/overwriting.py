"""The one check, for every command, that --out overwrites nothing that the command reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer import Typer
from typer.core import TyperCommand

from conceptpath.base.errors import BadFile

# These are text, as they may be names on the hub. Every other input is a Path.
NAME_OR_FOLDER = ("model", "encoder")


class _Checked(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        if out := ctx.params.get("out"):
            # Resolved first, as a folder on the way that is missing now may be made later: `new/../s.json`.
            target = out.resolve()
            names = {option.name: option.opts[0] for option in self.params}
            for name, source in _inputs(ctx.params):
                if _overwrites(target, source.resolve()):
                    what = f"the command's own {names[name]}" if name else "the stored graph"
                    raise BadFile(out, f"writing here would overwrite {what} ({source}). Choose another --out.")
        return super().invoke(ctx)


def protect_inputs(app: Typer) -> None:
    """Call this once every command has been added."""
    for command in app.registered_commands:
        command.cls = _Checked
    for group in app.registered_groups:
        if group.typer_instance:
            protect_inputs(group.typer_instance)


def _inputs(given: dict[str, Any]) -> Iterator[tuple[str, Path]]:
    from conceptpath.base.settings import Settings

    for name, values in given.items():
        for value in values if isinstance(values, list | tuple) else [values]:
            if name != "out" and (isinstance(value, Path) or (value and name in NAME_OR_FOLDER)):
                yield name, Path(value)
            if name == "walks":
                from conceptpath.graph.walk_files import record_path

                yield name, record_path(value)
    yield "", Settings().home / "graphs"


def _overwrites(target: Path, source: Path) -> bool:
    if not target.exists() or not source.exists():
        return False
    # By identity, which also sees through hard links, mounts and a file system that ignores case.
    if any(map(target.samefile, (source, *source.parents))):
        return True
    return target.is_file() and any(map(source.samefile, target.parents)) and _belongs_to(source, target)


def _belongs_to(folder: Path, file: Path) -> bool:
    """A task's model lists its files, so predictions may be kept beside them. Any other folder is read whole."""
    from conceptpath.tasks.records import own_files

    listed = own_files(folder)
    return listed is None or any(own.exists() and own.samefile(file) for own in listed)
