"""The boards that take all their constants from the core. A class here needs no other edit."""

from draughts.boards.base import BaseBoard, _variant


@_variant("italian")
class ItalianBoard(BaseBoard):
    """Italian draughts: men cannot take kings, and four tests decide among captures."""


@_variant("spanish")
class SpanishBoard(BaseBoard):
    """Spanish draughts: flying kings, and men that capture only forwards. White is on 1-12."""


@_variant("portuguese")
class PortugueseBoard(BaseBoard):
    """Portuguese draughts, which has the Spanish rules."""


@_variant("czech")
class CzechBoard(BaseBoard):
    """Czech draughts: flying kings, whose captures go before a man's."""


@_variant("thai")
class ThaiBoard(BaseBoard):
    """Thai draughts: eight men a side, and kings that land just behind what they take."""


@_variant("turkish")
class TurkishBoard(BaseBoard):
    """Turkish draughts, along the rows and columns of all 64 squares."""


@_variant("canadian")
class CanadianBoard(BaseBoard):
    """International moves on 12x12."""


@_variant("spantsiretti")
class SpantsirettiBoard(BaseBoard):
    """Russian moves on ten files and eight ranks."""


@_variant("poddavki")
class PoddavkiBoard(BaseBoard):
    """Russian moves; the side that has no move wins."""


@_variant("casual")
class CasualBoard(BaseBoard):
    """English draughts in which nobody has to capture. Black (1-12) starts."""


@_variant("pool")
class PoolBoard(BaseBoard):
    """Pool checkers: flying kings, and men that capture backwards too. Black (1-12) starts."""
