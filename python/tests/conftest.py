import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def python():
    """Runs this interpreter with the given arguments, and returns what it printed."""

    def run(*arguments, interpreter=sys.executable, **options):
        command = [interpreter, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
