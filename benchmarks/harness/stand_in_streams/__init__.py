"""Loopback stand-ins for the systems that speak over a WebSocket. They understand nothing: they hear only loudness.

with StandInStream("realtime", Script(delay=0.4)) as system:   # or: python -m benchmarks.harness.stand_in_streams
    ...                                                        # humdial drive ... --kind realtime --url system.url
    system.faults += ["429", "drop"]                           # one fault for each of the next connections

They behave as the services are documented to. No hosted service was called to check them.
"""

from benchmarks.harness.stand_in_streams.server import FAULTS, KINDS, StandInStream
from benchmarks.harness.stand_in_streams.session import Script, tone

__all__ = ["FAULTS", "KINDS", "Script", "StandInStream", "tone"]
