"""How busy 64 games at once keep an endpoint that takes a second a move, and in how much memory.

Run it with the `damier` to measure as its argument, or with none for a release build."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import peers

JOBS = 64
SECONDS_A_MOVE = 1.0


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Endpoint"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        legal = re.search(r"Legal moves: ([\dx-]+)", request["messages"][-1]["content"])
        if legal:
            self.server.arrivals.append(time.monotonic())
            time.sleep(SECONDS_A_MOVE)
        message = {"role": "assistant", "content": legal[1] if legal else "OK"}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 4 * JOBS

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.arrivals: list[float] = []


def measure(damier: str, command: str, options: str) -> None:
    """Busy is the share of 64 places that is taken, from the first request to the last answer."""
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        player = f"llm,model=mock:http://127.0.0.1:{endpoint.server_port}/v1"
        arguments = [damier, command, player, *options.split(), f"--jobs={JOBS}", "--seed=1"]
        process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        endpoint.shutdown()
    if status:
        sys.exit(f"{command} failed")
    arrivals = endpoint.arrivals
    span = max(arrivals) + SECONDS_A_MOVE - min(arrivals)
    busy = len(arrivals) * SECONDS_A_MOVE / (JOBS * span)
    print(
        f"{command} {options}: {len(arrivals)} moves in {span:.0f} s, {busy:.1%} busy"
        f" ({busy * JOBS:.1f} games at once), {usage.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    damier = sys.argv[1] if len(sys.argv) > 1 else str(peers.damier())
    # Games of equal length: the last long game of a run would leave any endpoint idle.
    measure(damier, "match", "random --games 128 --max-plies 20")
    measure(damier, "rate", "--games 256 --max-plies 6")
