"""A task's named fields as a page lays them out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.media_types import MEDIA_TYPES, suffix_of
from crowdsift.app.files.tasks.fields import SIDES, sides_among
from crowdsift.app.files.tasks.formats import MEDIA, TEXT, TEXT_FORMATS
from crowdsift.app.storage.fields import StoredField


@dataclass(frozen=True)
class ShownFile:
    number: int  # Among all of its task's files, from 0.
    name: str  # In the media store.

    @property
    def is_image(self) -> bool:
        return MEDIA_TYPES[suffix_of(self.name)].startswith("image")


@dataclass(frozen=True)
class ShownField:
    """A field without its files' original names, which may give the answer away."""

    heading: str
    format: str
    text: str
    files: tuple[ShownFile, ...]
    is_side: bool


def arranged(
    stored: Sequence[StoredField],
    formats: Mapping[str, str],
    codebook: Codebook | None,
    swapped: bool = False,
) -> tuple[ShownField, ...]:
    """The fields in the order shown. Those that stand side by side come last, under A and B.

    Blank fields are left out, unless they are a side. A lone text or image needs no heading.
    """
    numbers, by_name = count(), {field["name"]: field for field in stored}
    files = {
        name: tuple(ShownFile(next(numbers), file) for _, file in field["files"])
        for name, field in by_name.items()
        if "files" in field
    }
    # With a `c` they are the start of a list, unless a question compares them.
    is_list = "c" in map(str.casefold, by_name) and not (codebook and codebook.has_pairs)
    sides = () if is_list else sides_among(by_name)

    def shown(name: str, heading: str) -> ShownField:
        if name in files:
            return ShownField(heading, MEDIA, "", files[name], name in sides)
        format = formats[name] if formats.get(name) in TEXT_FORMATS else TEXT
        return ShownField(heading, format, by_name[name]["cell"], (), name in sides)

    def heading(name: str) -> str:
        alike = len(files) if name in files else len(by_name) - len(files)
        return name.replace("_", " ") if alike > 1 else ""

    above = [name for name in by_name if name not in sides and by_name[name]["cell"].strip()]
    headed = zip(sides[::-1] if swapped else sides, SIDES, strict=False)
    return (
        *(shown(name, heading(name)) for name in above),
        *(shown(name, side.upper()) for name, side in headed),
    )
