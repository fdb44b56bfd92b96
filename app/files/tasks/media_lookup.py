"""Finding the file that a cell names, however much of its path was written."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import BundledFile, clean_name, path_endings
from crowdsift.app.files.media_types import UNSHOWABLE_SUFFIXES, suffix_of
from crowdsift.app.files.problems import check_size, listed, quoted
from crowdsift.app.files.tasks.fields import FieldFile, file_names_in
from crowdsift.app.files.tasks.formats import names_files
from crowdsift.app.limits import MAX_MEDIA_BYTES

_LONGEST_PATH = 1024


class MediaLookup:
    def __init__(self, files: Iterable[BundledFile]) -> None:
        self._by_ending: dict[str, list[BundledFile]] = defaultdict(list)
        for file in files:
            for ending in path_endings(file.name):
                self._by_ending[ending].append(file)
                self._by_ending[ending[: -len(file.suffix)]].append(file)

    def matches(self, cell: str) -> list[BundledFile]:
        if len(cell) > _LONGEST_PATH:
            return []
        name = clean_name(cell)
        for ending in path_endings(name):
            files = self._by_ending.get(ending, [])
            if "/" in name and "/" not in ending:
                # cats/1.png must not stand in for a missing dogs/1.png.
                files = [file for file in files if "/" not in file.name]
            if files:
                return [file for file in files if file.name == name] or files
        return []

    def field_files(self, cell: str, stored: Mapping[str, str]) -> tuple[FieldFile, ...]:
        """The files in a cell that names one or a list.

        `stored` are those that the task has, by their names as written. They need not come again.
        """
        whole = cell.strip()
        is_one = whole in stored or (not names_files(whole) and bool(self.matches(whole)))
        return tuple(
            FieldFile(name, stored=stored[name])
            if name in stored and not self.matches(name)
            else FieldFile(name, self.find(name))
            for name in ([whole] if is_one else file_names_in(whole))
        )

    def find(self, cell: str) -> BundledFile:
        """The one file that a cell names, or a UserError if there is none that can be shown."""
        files = self.matches(cell)
        if len(files) == 1:
            check_size(quoted(files[0].name), files[0].size, MAX_MEDIA_BYTES)
            if not files[0].size:
                raise UserError(f"The file {quoted(files[0].name)} is empty.")
            return files[0]
        if files:
            names = listed([file.name for file in files])
            raise UserError(f"{quoted(cell)} could be any of {names}. Write its whole path.")
        if "://" in cell:
            raise UserError(f"{quoted(cell)} is a web address. Supply the file itself.")
        if suffix_of(cell) in UNSHOWABLE_SUFFIXES:
            raise UserError(f"Cannot show {quoted(cell)}. Convert it to JPEG, PNG or MP3.")
        raise UserError(f"The file {quoted(cell)} is missing. Supply it along with the table.")
