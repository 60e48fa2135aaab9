"""Simulated test sets and submissions of any size, in the HumDial layouts. This is not HumDial data.

`lines.json` is a model-written script, and `voices/` holds it spoken by Kokoro-82M (Apache-2.0).
The same arguments always give the same audio.
"""

from humdial.demo.corpus.track1 import TRACK1_TEAMS, build_track1
from humdial.demo.corpus.track2 import TRACK2_TEAMS, build_track2

__all__ = ["TRACK1_TEAMS", "TRACK2_TEAMS", "build_track1", "build_track2"]
