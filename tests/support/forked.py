"""Python command lines, each in a process of its own that has imported crowdsift already.

Importing takes seconds, and forking from a process that has done it takes none.
"""

import os
import runpy
import sys
from multiprocessing import current_process, get_context
from pathlib import Path
from subprocess import CompletedProcess, TimeoutExpired
from tempfile import TemporaryDirectory

from shared_setup import share_compiled_templates

from crowdsift.app.cli import MODULES

CONTEXT = get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        *(f"crowdsift.app.cli.{module}" for module in MODULES.values()),
        *("crowdsift.app.server.serving", "crowdsift.app.web"),
        *("alembic.command", "bs4", "scipy.optimize"),
    ]
)


class Forked:
    """Like `Popen`, for `python -m` and `python -c`. The output goes to the files named."""

    def __init__(self, command, stderr, stdout=os.devnull):
        self.command = [str(word) for word in command]
        for path in (stdout, stderr):
            Path(path).write_bytes(b"")
        arguments = (self.command, dict(os.environ), stdout, stderr)
        self._process = CONTEXT.Process(target=_become, args=arguments, daemon=True)
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=120):
        self._process.join(timeout)
        if self.poll() is None:
            self.kill()
            raise TimeoutExpired(self.command, timeout)
        return self.poll()


def run_forked(command):
    with TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        code = Forked(command, stderr, stdout).wait()
        return CompletedProcess(command, code, stdout.read_text(), stderr.read_text())


def _become(command, environment, stdout, stderr):
    current_process().daemon = False  # A daemon may start no processes.
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        with Path(path).open("ab") as file:
            os.dup2(file.fileno(), stream.fileno())
    share_compiled_templates()
    _, flag, program, *sys.argv[1:] = command
    if flag == "-m":
        runpy.run_module(program, run_name="__main__")
    else:
        exec(program, {"__name__": "__main__"})
