"""How truly the driver records onsets and stops, against simulated systems with scripted delays.

Each session plays the same few seconds over and over: the user speaks, the system replies, and the user cuts in. The
stand-ins run in other processes and count time by the audio that they get, so a driver that sent slowly would drift.
An error is the distance from the scripted moment to that in the recorded audio, and includes the stand-in's lateness.
"""

import asyncio
import gc
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice

import click
import numpy as np
import numpy.typing as npt

from benchmarks.harness.stand_in_streams import KINDS, Script, tone
from challenge.services.http import ServiceError
from driving.clock import Recording, play
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import Speech
from driving.interfaces.stream import StreamSystem
from driving.interfaces.system import make_system

TARGET_MS = 20
RATE = 16_000
# All fall on Moshi's steps of 80 ms. The user's tone ends a little early, as Opus delays it by 6.5 ms.
ROUND_SECONDS, USER_SECONDS, CODEC_SECONDS = 4, 0.64, 0.01
ONSET, STOP = USER_SECONDS + Script.delay, Script.stop_delay

Errors = npt.NDArray[np.float64]  # in ms, by round


@click.command(help=__doc__)
@click.option("--sessions", default=32, help="At once, dealt out among the kinds.")
@click.option("--seconds", default=300, type=click.IntRange(3 * ROUND_SECONDS), help="Of each session.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(list(KINDS)), default=list(KINDS))
@click.option("--max-lateness", default=SystemSettings(kind="").max_lateness)
def main(sessions: int, seconds: int, kinds: tuple[str, ...], max_lateness: float) -> None:
    rounds = seconds // ROUND_SECONDS
    speech = Speech.from_pcm(
        tone(USER_SECONDS - CODEC_SECONDS, RATE).ljust(2 * RATE * ROUND_SECONDS, b"\0") * rounds, RATE
    )
    dealt = list(islice(cycle(kinds), sessions))
    with ExitStack() as stack:
        systems = {kind: stack.enter_context(stand_in(kind, max_lateness)) for kind in set(dealt)}
        gc.freeze()
        began = time.process_time()
        outcomes = asyncio.run(play_all([systems[kind] for kind in dealt], speech))
        load = (time.process_time() - began) / speech.seconds

    print(f"{sessions} sessions at once for {speech.seconds:.0f} s; the driver used {load:.0%} of one core")
    if failures := [each for each in outcomes if isinstance(each, ServiceError)]:
        print(f"{len(failures)} SESSIONS FAILED, and are not counted. The first: {failures[0]}")
    print(f"errors in ms (target: {TARGET_MS} at p95); drift is from the first tenth of a session to the last")
    print(f"{'':12}{'sessions':>9}{'onset p95':>11}{'stop p95':>10}{'worst':>8}{'drift':>8}{'worst lateness':>16}")
    for name in (*kinds, "all"):
        chosen = [each for kind, each in zip(dealt, outcomes, strict=True) if name in (kind, "all")]
        if recordings := [each for each in chosen if isinstance(each, Recording)]:
            print(f"{name:12}{len(recordings):9}{summarise(recordings, rounds)}")


@contextmanager
def stand_in(kind: str, max_lateness: float) -> Iterator[StreamSystem]:
    command = ["-m", "benchmarks.harness.stand_in_streams", kind, "--reply-seconds", str(ROUND_SECONDS)]
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().strip()
            system = make_system(SystemSettings(kind=kind, url=url, model="stand-in", max_lateness=max_lateness))
            assert isinstance(system, StreamSystem)
            yield system
        finally:
            process.terminate()


async def play_all(systems: list[StreamSystem], speech: Speech) -> list[Recording | ServiceError]:
    async def play_one(number: int) -> Recording | ServiceError:
        await asyncio.sleep(number * ROUND_SECONDS / len(systems))  # in a drive, too, sessions are out of step
        try:
            return await play(systems[number], speech)
        except ServiceError as error:
            return error

    return await asyncio.gather(*map(play_one, range(len(systems))))


def find_errors(speech: Speech, rounds: int) -> tuple[Errors, Errors]:
    """Of the onsets and the stops. Short gaps, which jitter leaves in a continuous stream, are not stops."""
    loud = np.flatnonzero(np.abs(speech.samples) > 0.1) / speech.rate
    gaps = np.flatnonzero(np.diff(loud) > (ONSET - STOP) / 2)
    if len(gaps) != rounds - 1:
        raise click.ClickException(f"A recording holds {len(gaps) + 1} replies in place of {rounds}.")
    starts = np.arange(rounds) * ROUND_SECONDS
    return 1000 * (loud[np.r_[0, gaps + 1]] - starts - ONSET), 1000 * (loud[gaps] - starts[1:] - STOP)


def summarise(recordings: list[Recording], rounds: int) -> str:
    errors = [find_errors(recording.speech, rounds) for recording in recordings]
    onsets, stops = (np.array(side) for side in zip(*errors, strict=True))
    tenth = max(1, rounds // 10)
    drift = np.median(onsets[:, -tenth:]) - np.median(onsets[:, :tenth])
    onset_p95, stop_p95 = (np.percentile(np.abs(side), 95) for side in (onsets, stops))
    worst = max(np.abs(onsets).max(), np.abs(stops).max())
    lateness = 1000 * max(recording.worst_lateness for recording in recordings)
    return f"{onset_p95:11.1f}{stop_p95:10.1f}{worst:8.1f}{drift:+8.1f}{lateness:16.1f}"


if __name__ == "__main__":
    main()
