"""Sets rock up in ./.venv, then runs the demo or the tests. Needs only Python and git.

python bootstrap.py demo [options for rock build]
python bootstrap.py test [options for pytest]
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")


def install(extras: str) -> None:
    receipt = VENV / f"installed{extras}.txt"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if receipt.is_file() and receipt.read_text() == wanted:
        return
    print(f"Installing rock into {VENV}", flush=True)
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT, check=True)
    receipt.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip can check it
        sys.exit("rock needs Python 3.11 or newer.")
    if arguments[:1] == ["demo"]:
        install("")
        return subprocess.call([PYTHON, "-m", "orchestrator", "build", "demo", *arguments[1:]])
    if arguments[:1] == ["test"]:
        install("[test]")
        env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
        pytest = [PYTHON, "-m", "pytest", "--numprocesses=auto", "--dist=loadgroup"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT, env=env)
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("Setting up failed; see above. On Debian and Ubuntu, install python3-venv first.")
    except KeyboardInterrupt:
        sys.exit(130)
