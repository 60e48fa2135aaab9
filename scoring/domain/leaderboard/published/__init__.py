"""The leaderboards of the ICASSP 2026 HumDial Challenge, recomputed from the components that its organisers published.

The figures in this folder are theirs: github.com/ASLP-lab/HumDial-Challenge @ 28666b2.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from challenge.protocol import Protocol, load_protocol
from scoring.aggregators.results import Results
from scoring.domain.component_tables import score_table

TABLES = {"humdial-track1": "track1-components.csv", "humdial-track2": "track2-components.csv"}


@dataclass(frozen=True)
class PublishedTrack:
    protocol: Protocol
    results: Results


@cache
def published_tracks() -> list[PublishedTrack]:
    protocols = {file: load_protocol(name) for name, file in TABLES.items()}
    return [PublishedTrack(p, score_table(p, Path(__file__).parent / file)) for file, p in protocols.items()]
