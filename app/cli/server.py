"""Commands for running the server."""

import threading
import webbrowser
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import click

from crowdsift.app.cli.common import instance_option, open_instance, say
from crowdsift.app.files.problems import listed
from crowdsift.app.instance import DATABASE_NAME, Instance
from crowdsift.app.services.admin import addresses, owners, restoring, tokens
from crowdsift.app.storage import schema


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 shares it on a LAN.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=addresses.DEFAULT_PORT,
    show_default=True,
    help="0 takes any free port.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--base-url", metavar="URL", help="The address at a proxy. It is remembered.")
@click.option(
    "--proxy",
    metavar="IP",
    type=lambda typed: str(ip_address(typed)),
    help="The proxy whose X-Forwarded headers are believed.",
)
@click.option(
    "--daily-backups",
    type=click.IntRange(0),
    default=7,
    show_default=True,
    help="How many to keep; 0 makes none.",
)
@instance_option
def serve(no_browser: bool, folder: Path, **options: Any) -> None:
    """Run the web app.

    \b
    crowdsift serve
    crowdsift serve --host 0.0.0.0 --no-browser
    crowdsift serve --base-url https://lab.example.org/crowdsift --proxy 127.0.0.1
    """
    # Imported here, to spare the other commands the time to load Flask.
    from crowdsift.app.server import serving
    from crowdsift.app.web import create_app

    def announce(instance: Instance, address: str) -> None:
        say(f"crowdsift is at {address} and keeps its data in {instance.folder}")
        if (public := addresses.public_root(instance)) != address:
            say(f"Other people reach it at {public}")
        first = owners.first_owner(instance)
        if not first.password_hash and (token := first.setup_token):
            link = f"{addresses.base_url(instance) or address}/setup/{token}"
            say(f"Set the owner's password with this one-time link: {link}")
            address = f"{address}/setup/{token}"
        say("Press Ctrl+C to stop.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    restoring.clear_interrupted(folder)
    if (folder / DATABASE_NAME).exists():
        schema.check_for_damage(folder / DATABASE_NAME)
    serving.serve(folder, serving.ServerOptions(**options), create_app, announce)


@click.command("reset-password")
@instance_option
def reset_password(folder: Path) -> None:
    """Forget the first owner's password, and print a one-time link for setting a new one."""
    with open_instance(folder) as instance:
        made = tokens.made_by(instance, owners.first_owner(instance))
        owner = owners.reset_password(instance)
        if made:
            say(f"The API tokens that they made on the Server page are revoked: {listed(made)}.")
        say(f"This link sets the password of “{owner.name}”:")
        click.echo(f"{addresses.public_root(instance)}/setup/{owner.setup_token}")
