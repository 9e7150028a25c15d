"""Usage: serves.py COMMAND...

Checks that an installed `damier` serves its first page and referees a game over HTTP.
"""

import subprocess
import sys
import tempfile
import urllib.request


def main(damier: list[str]) -> None:
    serve = [*damier, "serve", "--listen", "127.0.0.1:0"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"Damier" in direct.open(url).read()
            game = ["bridge", url, "engine:level=3", "--against", "random", "--games", "1"]
            subprocess.run([*damier, *game], check=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1:])
