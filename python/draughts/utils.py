"""Kept so that `import draughts.utils` works. The geometry tables of py-draughts served its move
generator; Damier's is native, and `BaseBoard.ROW_IDX` and `friendly_form` give the geometry."""
