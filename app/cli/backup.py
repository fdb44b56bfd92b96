"""Commands that copy a whole instance."""

from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance, say
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import listed
from crowdsift.app.instance import DATABASE_NAME
from crowdsift.app.services.admin import backups, restoring


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@instance_option
def backup(file: Path, folder: Path) -> None:
    """Write the database, media and key to one zip. The server may be running.

    \b
    crowdsift backup lab.zip
    """
    restoring.clear_interrupted(folder)
    if not (folder / DATABASE_NAME).exists():
        raise UserError(f"{folder} holds no crowdsift data. Name the right folder with --instance.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}.")
    with open_instance(folder) as instance:
        missing = backups.back_up(instance, file)
    say(f"Wrote {file}. It holds everyone’s links and answers, so keep it private.")
    if missing:
        say(f"Media files were missing ({missing:,}). Keep earlier backups: they may hold them.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside the data that is there now.")
@instance_option
def restore(file: Path, replace: bool, folder: Path) -> None:
    """Make an instance from a backup. The server must be stopped.

    \b
    crowdsift restore lab.zip --instance new-folder
    """
    restored = restoring.restore(file, folder, replace)
    say(f"Restored {file.name} to {folder}. Passwords and links are as they were.")
    if restored.tokens:
        say(f"These API tokens work, even if they were revoked since: {listed(restored.tokens)}.")
    if restored.earlier_data:
        say(f"What was there is now in {restored.earlier_data}.")
    if restored.missing_media:
        say(f"The backup lacked media files ({restored.missing_media:,}). Import those again.")
