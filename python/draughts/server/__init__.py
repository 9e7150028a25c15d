"""Play a board in the browser."""

from draughts.server.server import Server

__all__ = ["Server"]
