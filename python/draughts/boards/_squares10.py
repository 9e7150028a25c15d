"""The index of each square of the 10x10 board, by its name."""

B10, D10, F10, H10, J10 = range(0, 5)
A9, C9, E9, G9, I9 = range(5, 10)
B8, D8, F8, H8, J8 = range(10, 15)
A7, C7, E7, G7, I7 = range(15, 20)
B6, D6, F6, H6, J6 = range(20, 25)
A5, C5, E5, G5, I5 = range(25, 30)
B4, D4, F4, H4, J4 = range(30, 35)
A3, C3, E3, G3, I3 = range(35, 40)
B2, D2, F2, H2, J2 = range(40, 45)
A1, C1, E1, G1, I1 = range(45, 50)

SQUARES = range(50)
ROW = [0b11111 << first for first in SQUARES[::5]]
"""A bitboard for each row, from Black's side."""
