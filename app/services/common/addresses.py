"""Whether an address leads beyond this machine."""

import ipaddress
from urllib.parse import urlsplit


def is_this_machine_only(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
