"""Imports an upload in the background, or moves it between the imports of tasks and of answers."""

from io import BytesIO

from crowdsift.app.instance import Instance
from crowdsift.app.models import Job
from crowdsift.app.services.common import jobs
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.importing import from_file, imports, uploaded_codebooks, uploads
from crowdsift.app.services.importing.answers import answer_files, held_answers
from crowdsift.app.services.importing.answers.answer_preview import AnswerReading
from crowdsift.app.services.importing.imports import Destination, NewCampaign
from crowdsift.app.services.importing.task_files import Reading


def start_tasks(
    instance: Instance, into: Destination, reading: Reading, as_new: bool, most_replaced: int | None
) -> Job:
    """Starts the import of tasks. The upload is kept if it fails, for another try."""

    def work(progress: Progress) -> JobResult:
        campaign_id, changes = imports.import_tasks(
            instance, into, reading, progress, as_new, most_replaced
        )
        to_build = isinstance(into, NewCampaign) and (
            (into.codebook and not into.codebook.active)
            or uploaded_codebooks.questions_come_next(reading.path)
        )
        uploads.discard(reading.path)
        return JobResult(campaign_id, str(changes), {"needs_questions": True} if to_build else None)

    return jobs.start(instance, "import", "Importing tasks", work)


def start_answers(
    instance: Instance, into: Destination, upload_id: str, reading: AnswerReading
) -> Job:
    """Starts the import of answers. The upload is kept if it fails, for another try."""

    def work(progress: Progress) -> JobResult:
        read = reading.read(instance, progress)
        campaign_id, changes = imports.import_answers(
            instance, into, read, progress, reading.choices, reading.text, recodes=reading.recodes
        )
        held_answers.release(instance, upload_id)
        return JobResult(campaign_id, str(changes))

    return jobs.start(instance, "import", "Importing answers", work)


def move_to_answers(
    instance: Instance,
    upload_id: str,
    campaign_id: int | None,
    sheet: str | None,
    encoding: str | None,
) -> str | None:
    """Turns an upload of tasks into one of answers, if it holds those, and returns its new id."""
    folder = uploads.folder_of(instance, upload_id)
    codebook = (
        from_file.codebook_of(instance, campaign_id)
        if campaign_id
        else uploaded_codebooks.codebook_in(folder)[0]
    )
    if codebook and not codebook.active:
        return None  # With no questions yet, there are no answers.
    if not (files := answer_files.answers_among_tasks(instance, folder, sheet, encoding, codebook)):
        return None
    uploads.discard(folder)
    return held_answers.hold(instance, files, None if campaign_id else codebook)


def copy_to_tasks(instance: Instance, upload_id: str) -> str:
    """Makes an upload of tasks from one of answers, and returns its id."""
    files: list[uploaded_codebooks.Sent] = [
        (name, BytesIO(data)) for name, data in held_answers.held(instance, upload_id)
    ]
    if codebook := held_answers.held_codebook(instance, upload_id):
        files.append(uploaded_codebooks.as_hidden_file(codebook))
    return uploads.save(instance, files)
