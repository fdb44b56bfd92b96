"""A ready design's codebook and example tasks, as files."""

from io import BytesIO
from zipfile import ZipFile

from crowdsift.app.demo.designs import ReadyDesign


def codebook_file(design: ReadyDesign) -> tuple[str, BytesIO]:
    # With the mark, Excel reads its curly quotes rightly.
    text = design.codebook_file.read_text(encoding="utf-8")
    return f"{design.key}_codebook.csv", BytesIO(text.encode("utf-8-sig"))


def example_file(design: ReadyDesign) -> tuple[str, BytesIO]:
    """The made-up tasks as one file, which is a zip if they have pictures."""
    files = design.example().files
    if len(files) == 1:
        [(name, content)] = files.items()
        return f"made_up_{design.key}_{name}", BytesIO(content)
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    packed.seek(0)
    return f"made_up_{design.key}.zip", packed
