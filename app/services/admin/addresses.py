"""The address at which other people reach this server."""

import re
import socket
from urllib.parse import urlsplit

from sqlmodel import select
from werkzeug.serving import get_interface_ip

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Setting
from crowdsift.app.services.common.addresses import is_this_machine_only

DEFAULT_PORT = 8350
BASE_URL = "base_url"
LAST_SERVED_AT = "last_served_at"
# Under one of these, a request with the base URL's path would look like one without.
OWN_PATHS = {
    *("answer-uploads", "campaigns", "demos", "experiments", "jobs", "join", "leave", "login"),
    *("logout", "plans", "server", "setup", "static", "study", "uploads", "work"),
}


def public_root(instance: Instance) -> str:
    """The base URL if one is set, else where the server last listened. No trailing slash."""
    stored = _settings(instance)
    return stored.get(BASE_URL) or stored.get(LAST_SERVED_AT, f"http://127.0.0.1:{DEFAULT_PORT}")


def root_for_links(instance: Instance, base: str, visited: str) -> str:
    """What a link for someone else starts with, given the base URL and the root visited."""
    if base or not is_this_machine_only(visited):
        return base or visited
    listening = public_root(instance)
    return visited if is_this_machine_only(listening) else listening


def base_url(instance: Instance) -> str:
    return _settings(instance).get(BASE_URL, "")


def set_base_url(instance: Instance, url: str) -> str:
    url = url.strip().rstrip("/")
    if url and not _is_plain_web_address(url):
        raise UserError("Give a full address, such as https://lab.example.org/crowdsift.")
    if (start := urlsplit(url).path.lstrip("/").partition("/")[0]) in OWN_PATHS:
        raise UserError(f"crowdsift has pages of its own under /{start}. Choose another path.")
    _store(instance, BASE_URL, url)
    return url


def note_listening(instance: Instance, host: str, port: int) -> None:
    """Stores the address at which the server listens. Lets commands print links that open."""
    if host in ("0.0.0.0", "::"):
        host = get_interface_ip(socket.AF_INET6 if ":" in host else socket.AF_INET)
    _store(instance, LAST_SERVED_AT, web_address(host, port))


def web_address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _is_plain_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        located = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    plain_path = re.fullmatch(r"(/[\w~-][\w.~-]*)*", parts.path, re.ASCII)
    plain = bool(plain_path) and not set(url) & set("?#@ \t\r\n")
    return located and plain and parts.scheme in ("http", "https")


def _settings(instance: Instance) -> dict[str, str]:
    with instance.db.read() as session:
        return {setting.name: setting.value for setting in session.exec(select(Setting))}


def _store(instance: Instance, name: str, value: str) -> None:
    with instance.db.write() as session:
        session.merge(Setting(name=name, value=value))
