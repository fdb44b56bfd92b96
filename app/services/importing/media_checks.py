"""Checks the images and audio of an import's rows."""

from collections.abc import Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.files.media_content import check_content, thumbnail
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tasks.rows import TaskRow
from crowdsift.app.services.common.jobs import Progress

# A preview is redrawn as the owner types, so it opens only the first files.
CHECKED_IN_PREVIEW, THUMBNAILS = 20, 4


def check_media(rows: Sequence[TaskRow], progress: Progress = lambda share: None) -> None:
    """Raises BadRows, naming every file that annotators could not see or hear."""
    files, problems = dict.fromkeys(file for row in rows for file in row.supplied), []
    for done, file in enumerate(files):
        progress(done / len(files))
        try:
            check_content(file)
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise BadRows("The upload", problems)


def preview_media(rows: Sequence[TaskRow]) -> dict[str, str | None]:
    """Checks the first files, and returns the first rows' thumbnails by file name."""
    check_media([row for row in rows if row.supplied][:CHECKED_IN_PREVIEW])
    return {
        file.name: thumbnail(file)
        for row in rows[:THUMBNAILS]
        for file in row.supplied[:THUMBNAILS]
    }
