"""Steps through a folder's pages on the strict stand-in M5, and prints their shapes as JSON."""

import json
import sys

from relations_screen.screen import Screen

sys.path.append(sys.argv[1] + "/tests/micropython")
stand_in = __import__("stand_in").load(sys.argv[1] + "/host/relations_sim")
for model in sys.argv[3:]:
    m5 = stand_in.M5(model)
    screen = Screen(m5, sys.argv[2])
    for finger in ("", "BtnA") * 6:
        stand_in.hold_down(m5, finger)
        while screen.turn(20):
            pass
        assert not screen.error
        print(json.dumps([stand_in.text_on(m5)] + [tuple(s)[:6] for s in stand_in.shapes_on(m5)]))
