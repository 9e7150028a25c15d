"""A random player for the course protocol. It is run once for each move.

damier match "course:python3 random_player.py" random
"""

import random
import sys

from state import State, send

state = State.read(sys.argv[-1])
send(random.choice(state.legal_moves()))  # Your AI goes here.
