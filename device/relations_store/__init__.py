"""Keeps relations.json on a MicroPython board's flash and serves it over the serial line.

The modules, from the line down to the flash:

- server, framing: bytes on the line, and the frames in them
- commands, words: which request it is
- patch, splice, reads, identity: what each does
- store: what a program on the board can do
- update, arguments, facts, reshape: a program's update
- plan, layout: editing the JSON as text, so that it never has to fit in the heap
- files, flash: replacing a file so that a power cut can't damage it
"""

from . import heap

# Compiling a module takes several times the heap that running it does. So collect often meanwhile,
# and take them all now, while there is room, and the largest first.
_usual_threshold = heap.collect_every(heap.OFTEN)

from . import files, layout, server, plan, store, framing  # noqa: E402, F401, I001
from . import patch, splice, reads, identity  # noqa: E402, F401
from .server import Console, serve  # noqa: E402
from .flash import StoreError  # noqa: E402
from .store import Store, characters  # noqa: E402

if heap.free() > heap.AMPLE:
    heap.collect_every(_usual_threshold)

__all__ = ["Console", "Store", "StoreError", "characters", "serve"]
