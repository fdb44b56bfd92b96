"""A codebook's file, which waits on disk while its owner sees what it would change."""

from collections.abc import Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.files.tables.table import Table, read_table_file
from crowdsift.app.instance import Instance
from crowdsift.app.services.importing import uploads
from crowdsift.app.services.importing.uploaded_codebooks import Sent


def save(instance: Instance, sent: Sequence[Sent]) -> str:
    """Keeps the file, and returns the upload's id."""
    if not sent:
        raise UserError("Choose a table of questions first.")
    return uploads.save(instance, sent[:1])


def table_of(instance: Instance, upload_id: str, sheet: str | None, encoding: str | None) -> Table:
    files = (path for path in uploads.folder_of(instance, upload_id).rglob("*") if path.is_file())
    return read_table_file(next(files), sheet, encoding)


def discard(instance: Instance, upload_id: str) -> None:
    uploads.discard(uploads.folder_of(instance, upload_id))
