"""Files of answers that wait for their import: in memory, since they hold workers' addresses."""

import secrets
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance

MOST_HELD = 4

Files = list[tuple[str, bytes]]


@dataclass
class _Upload:
    files: Files
    codebook: Codebook | None  # For the campaign that they will start.


_held: WeakKeyDictionary[Instance, dict[str, _Upload]] = WeakKeyDictionary()


def hold(instance: Instance, files: Files, codebook: Codebook | None = None) -> str:
    if not files:
        raise UserError("Choose a file of answers first.")
    upload_id = secrets.token_hex(8)
    latest = [*_held.get(instance, {}).items(), (upload_id, _Upload(files, codebook))]
    _held[instance] = dict(latest[-MOST_HELD:])
    return upload_id


def held(instance: Instance, upload_id: str) -> Files:
    return _upload(instance, upload_id).files


def held_codebook(instance: Instance, upload_id: str) -> Codebook | None:
    return _upload(instance, upload_id).codebook


def set_codebook(instance: Instance, upload_id: str, codebook: Codebook | None) -> None:
    _upload(instance, upload_id).codebook = codebook


def release(instance: Instance, upload_id: str) -> None:
    _held.get(instance, {}).pop(upload_id, None)


def _upload(instance: Instance, upload_id: str) -> _Upload:
    if upload := _held.get(instance, {}).get(upload_id):
        return upload
    raise NotFound("These answers were imported already, or are no longer held. Upload them again.")
