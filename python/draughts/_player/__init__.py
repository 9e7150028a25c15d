"""Runs a Python agent as a JSON program, for `python:module:Class`."""
