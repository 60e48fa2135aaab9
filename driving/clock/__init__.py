"""The driver's clock: audio is sent when a microphone would have it, and heard when a loudspeaker would play it."""

from driving.clock.call import Late
from driving.clock.line import Line, open_line
from driving.clock.recording import Recording, play

__all__ = ["Late", "Line", "Recording", "open_line", "play"]
