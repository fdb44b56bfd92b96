"""Gathers files and folders into the parts of one upload."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

Part = tuple[str, tuple[str, IO[bytes]]]  # The form's field, and the file with its name.


@contextmanager
def parts_of(paths: Sequence[Path]) -> Iterator[list[Part]]:
    """The files, opened. Loose ones go into one zip, as a program may open only so many."""
    whole = [path for path in paths if path.suffix.lower() == ".zip"]
    if len(paths) == 1 and not paths[0].is_dir():
        whole = [*paths]
    with ExitStack() as stack:
        files: list[tuple[str, IO[bytes]]] = [
            (path.name, stack.enter_context(path.open("rb"))) for path in whole
        ]
        if loose := _by_name([path for path in paths if path not in whole]):
            packed = stack.enter_context(TemporaryFile())
            with ZipFile(packed, "w", strict_timestamps=False) as archive:
                for name, path in loose.items():
                    archive.write(path, name)
            packed.flush()
            files.append(("loose files.zip", packed))
        yield [("files", file) for file in files]


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    """Each file by its name, or by its path within a folder. Hidden files stay at home."""
    found: dict[str, Path] = {}
    for path in paths:
        root, files = (path, sorted(path.rglob("*"))) if path.is_dir() else (path.parent, [path])
        for file in files:
            name = file.relative_to(root).as_posix()
            if file.is_dir() or "/." in f"/{name}":
                continue
            if found.setdefault(name, file) != file:
                raise ValueError(f"Two files are called “{name}”. Give the folder that holds both.")
    return found
