"""`crowdsift serve` in a process of its own, on loopback."""

import re
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "crowdsift.app.cli"]


class Server:
    def __init__(self, folder: Path, *options):
        self.folder, self.port, self.options = folder, 0, options
        self.log = folder.with_suffix(".log")
        self.start()

    def start(self):
        serve = ["serve", "--no-browser", "--port", str(self.port), "--instance", self.folder]
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*COMMAND, *serve, *self.options], stderr=log)
        deadline = time.monotonic() + 120
        while "Ctrl+C" not in (said := self.log.read_text()):
            assert self.process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.05)
        self.url, self.port = re.search(r"(http://127.0.0.1:(\d+))", said).groups()
        self.setup_url = next(iter(re.findall(r"\S+/setup/\S+", said)), None)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def command(self, *arguments, check=True):
        line = [*COMMAND, *map(str, arguments), "--instance", self.folder]
        return subprocess.run(line, capture_output=True, text=True, check=check)
