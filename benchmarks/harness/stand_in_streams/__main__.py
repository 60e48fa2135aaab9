import gc
import threading
from typing import Any

import click

from benchmarks.harness.stand_in_streams import FAULTS, KINDS, Script, StandInStream, tone
from benchmarks.harness.stand_in_streams.session import RATE
from driving.interfaces.speech import Speech
from humdial.demo.corpus.lines import samples_of


@click.command(help="A stand-in for a live system on 127.0.0.1. Its replies are simulated: each is the same line.")
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.option("--port", default=0)
@click.option("--dialect", type=click.Choice(["ga", "beta", "dashscope"]), default="ga", help="Of realtime.")
@click.option("--delay", default=Script.delay, help="Seconds from the end of the user's speech to the reply.")
@click.option("--stop-delay", default=Script.stop_delay, help="Seconds until it gives way to the user.")
@click.option("--reply-seconds", type=float, help="Reply with a tone of this length, which no scorer takes for speech.")
@click.option("--piece-seconds", default=Script.piece_seconds, help="Audio in each message of a burst.")
@click.option("--fault", "faults", multiple=True, help=f"For the next connection: an HTTP status, {', '.join(FAULTS)}.")
def main(kind: str, port: int, reply_seconds: float | None, faults: tuple[str, ...], **script: Any) -> None:
    reply = tone(reply_seconds) if reply_seconds else Speech(samples_of("en-system-answer1", RATE), RATE).pcm()
    with StandInStream(kind, Script(reply=reply, **script), port=port, keeps_log=False) as system:
        system.faults += faults
        gc.freeze()
        print(system.url, flush=True)
        threading.Event().wait()


main()
