"""The index of each square of the 8x8 board, by its name."""

B8, D8, F8, H8 = range(0, 4)
A7, C7, E7, G7 = range(4, 8)
B6, D6, F6, H6 = range(8, 12)
A5, C5, E5, G5 = range(12, 16)
B4, D4, F4, H4 = range(16, 20)
A3, C3, E3, G3 = range(20, 24)
B2, D2, F2, H2 = range(24, 28)
A1, C1, E1, G1 = range(28, 32)

SQUARES = range(32)
ROW = [0b1111 << first for first in SQUARES[::4]]
"""A bitboard for each row, from Black's side."""
