"""Set up .venv, then serve. `run.py test` runs the tests; other arguments go to `crowdsift`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(target: str, stamp: Path) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    wanted += bytes(ROOT)  # An editable install breaks when the checkout moves.
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv; this takes a minute or two, once.", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip's message above says why.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("crowdsift needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install(".[semantic,test]", VENV / "installed-test")
        os.chdir(ROOT)
        command = ["pytest", *arguments[1:]]
    else:
        install(".[semantic]", VENV / "installed")
        os.environ.setdefault("CROWDSIFT_INSTANCE", str(ROOT / "instance"))
        command = ["crowdsift.app.cli", *(arguments or ["serve"])]
    if os.name == "nt":
        sys.exit(subprocess.call([PYTHON, "-m", *command]))
    os.execv(PYTHON, [str(PYTHON), "-m", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
