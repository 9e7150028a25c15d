"""Moves."""

from draughts._native import Move

__all__ = ["Move"]
