"""The library's table of entry points: each name and its stack words, in the table's order."""

import re

from support.paths import SOURCE

_TABLE = (SOURCE / "hooks/entry_points.inc").read_text()
ENTRY_POINTS = [
    (name, int(words)) for name, words in re.findall(r'^"(\w+) (\d\d)-?\\n"$', _TABLE, re.M)
]
