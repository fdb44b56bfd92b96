"""Runs the web server and its scheduled work."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from flask import Flask
from waitress.server import create_server

from crowdsift.app import tuning
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.jobs import Scheduler
from crowdsift.app.limits import MAX_UPLOAD_BYTES
from crowdsift.app.services import addresses, upkeep
from crowdsift.app.services.training import rounds
from crowdsift.app.web import create_app

LEASE_CHECK_SECONDS = 2
ROUND_CHECK_SECONDS = 2
QUIET_CHECK_SECONDS = 3


def serve(folder: Path, host: str, port: int, announce: Callable[[Instance, str], None]) -> None:
    """Blocks until interrupted. `announce` gets the address to open on this machine."""
    tuning.share_one_heap()
    scheduler = Scheduler()
    instance = Instance(folder, scheduler)
    try:
        sole_server = FileLock(instance.folder / "server.lock", timeout=0).acquire()
    except Timeout:
        raise UserError(
            f"A server is already running on {instance.folder}, at "
            f"{addresses.public_root(instance)}."
        ) from None
    with sole_server, _listen(host, port) as listener:
        port = listener.getsockname()[1]
        addresses.note_listening(instance, host, port)
        upkeep.before_start(instance)
        app = create_app(instance)
        scheduler.submit(partial(upkeep.after_start, instance))
        scheduler.every(LEASE_CHECK_SECONDS, partial(upkeep.expire_leases, instance))
        scheduler.every(ROUND_CHECK_SECONDS, partial(rounds.close_due, instance))
        scheduler.every(QUIET_CHECK_SECONDS, partial(upkeep.refit_quiet_campaigns, instance))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        local_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        announce(instance, addresses.web_address(local_host, port))
        try:
            _answer_requests(app, listener)
        finally:
            scheduler.stop()
            instance.close()


def _answer_requests(app: Flask, listener: socket.socket) -> None:
    tuning.prepare_for_requests()
    # A short queue is normal here, and waitress would warn of each one.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    create_server(
        app,
        sockets=[listener],
        threads=8,
        connection_limit=1000,
        asyncore_use_poll=True,
        recv_bytes=256 * 1024,  # Each read of an upload costs a pass over every connection.
        max_request_body_size=MAX_UPLOAD_BYTES,
    ).run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise UserError(
            f"Cannot listen on {host}, port {port}: {reason}. Try another --port or --host."
        ) from error
