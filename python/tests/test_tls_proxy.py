"""An arena behind HAProxy, which speaks TLS on loopback."""

import shlex
import shutil
import socket
import subprocess

import pytest
from browser import Visitor, played

pytestmark = pytest.mark.browsers
CONFIG = """
defaults
    mode http
    timeout connect 10s
    timeout client 60s
    timeout server 60s
listen arena
    bind fd@{socket} ssl crt both.pem
    option forwardfor
    server damier 127.0.0.1:{port}
"""
OPENSSL = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem"
    " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
)


@pytest.fixture
def proxied(serve, tmp_path):
    if not shutil.which("haproxy"):
        pytest.skip("needs haproxy")
    host = serve("--trust-proxy")
    subprocess.run(OPENSSL.split(), cwd=tmp_path, check=True, capture_output=True)
    parts = [(tmp_path / name).read_text() for name in ("cert.pem", "key.pem")]
    (tmp_path / "both.pem").write_text("".join(parts))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = CONFIG.format(socket=listener.fileno(), port=host.port)
        (tmp_path / "proxy.cfg").write_text(config)
        command = ["haproxy", "-db", "-n", "100", "-f", "proxy.cfg"]
        with subprocess.Popen(command, cwd=tmp_path, pass_fds=[listener.fileno()]) as proxy:
            yield host, f"https://127.0.0.1:{listener.getsockname()[1]}"
            proxy.terminate()


def test_a_browser_plays_a_bridge_and_analyses_through_the_proxy(chromium, damier, proxied):
    host, url = proxied
    ann, sockets = Visitor(chromium, url, ignore_https_errors=True), []
    ann.page.on("websocket", lambda link: sockets.append(link.url))
    ann.open().pick("Opponent", "program")
    ann.choose("White")
    ann.press("Play")
    match = ann.match()
    ann.page.get_by_label("Your program").fill("greedy")
    _, *arguments = shlex.split(ann.page.locator("code").inner_text())
    assert any(argument.startswith(url) for argument in arguments)
    trusting = damier.options["env"] | {"SSL_CERT_FILE": "cert.pem"}
    with damier.start(*arguments, env=trusting) as bridge:
        ann.sees("Your move")
        ann.click(*host.get(f"/api/matches/{match}")["legalMoves"][0]["routes"][0])
        played(host, match, 3)
        ann.press("Resign")
        ann.press("Yes, resign")
    assert bridge.returncode == 0
    ann.open("/analysis").sees("Depth")
    assert sockets[-1] == f"wss{url.removeprefix('https')}/ws/analysis" and len(sockets) > 1
    assert ann.errors == []
    ann.page.context.close()
