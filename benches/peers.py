"""Installs other programs, each in a virtual environment of its own under `.peers`."""

import fcntl
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSIONS = {
    "dame-rs": "0.2.0",
    "py-draughts": "1.10.1",
    "pydraughts": "0.6.7",
    "samuel": "0.1.9",
    "open-spiel": "2.0.2",
}


def program(peer: str, name: str = "python") -> str:
    """The path of a program in a peer's environment, which is made on first use."""
    home = ROOT / ".peers" / f"{peer}-{VERSIONS[peer]}"
    programs = home / "bin"
    home.parent.mkdir(exist_ok=True)
    with (home.parent / f"{peer}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
            install = ["-m", "pip", "install", "--quiet", f"{peer}=={VERSIONS[peer]}"]
            subprocess.run([programs / "python", *install], check=True, stdout=sys.stderr)
            (home / "installed").touch()
    return str(programs / name)


def output(*command: str | Path) -> str:
    """What a command prints, run from the root of the checkout."""
    return subprocess.run(command, check=True, cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout


def damier() -> Path:
    """The release build of the command."""
    output("cargo", "build", "--release", "--quiet")
    return ROOT / "target" / "release" / "damier"


if __name__ == "__main__":
    print(program(*sys.argv[1:]))
