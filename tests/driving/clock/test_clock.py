"""The clock's arithmetic, on an event loop whose time passes only when it is told to."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest

from benchmarks.harness.stand_in_streams import tone
from challenge.services.http import Unavailable
from driving.clock import Late, open_line, play
from driving.clock.quiet_turns import QuietOptions, quiet_dialogue
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import Speech
from driving.interfaces.stream import Sound, Stop, Stream, StreamSystem, Words
from driving.interfaces.turns import Turn
from tests.fixtures.virtual_time import run

RATE = 8000


class Scripted(Stream, StreamSystem):
    """At each time of `script` a signal arrives, an error is raised, or the process pauses for that many seconds.

    With `speaks`, it is continuous: it answers each chunk with as much audio, which is loud within those spans.
    """

    rate_in = rate_out = RATE

    def __init__(self, script=(), *, step=0.02, speaks=None, hangs_at=None):
        super().__init__(SystemSettings(kind="scripted"))
        self.script, self.step, self.speaks, self.hangs_at = script, step, speaks, hangs_at
        self.continuous = speaks is not None
        self.session, self.usage, self.sent, self.truncated = {}, {}, [], []

    @asynccontextmanager
    async def connect(self):
        await asyncio.sleep(0.7)
        self.loop, self.arrived = asyncio.get_running_loop(), asyncio.Queue()
        self.ready_at = self.loop.time()
        for at, happening in self.script:
            self.loop.call_later(at, self.happen, happening)
        yield self

    def happen(self, happening):
        if isinstance(happening, float):
            self.loop.moment += happening
        else:
            self.arrived.put_nowait(happening)

    async def send(self, pcm):
        self.sent.append((self.loop.time() - self.ready_at, pcm))
        position = (len(self.sent) + 0.5) * self.step
        if self.continuous and position < (self.hangs_at or np.inf):
            is_loud = any(start < position < end for start, end in self.speaks)
            self.happen(Sound(tone(self.step, RATE) if is_loud else bytes(len(pcm))))

    async def receive(self):
        if isinstance(signal := await self.arrived.get(), Exception):
            raise signal
        return signal

    async def stopped(self, reply, played_seconds):
        self.truncated.append((reply, played_seconds))


def user(seconds):
    return Speech.from_pcm(tone(seconds, RATE), RATE)


def sound(seconds, reply=""):
    return Sound(tone(seconds, RATE), reply)


def spans(speech):
    loud = np.flatnonzero(np.abs(speech.samples) > 0.01)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 4) + 1) if len(loud) else []
    return [(round(each[0] / RATE, 3), round((each[-1] + 1) / RATE, 3)) for each in runs]


def test_chunks_go_out_on_deadlines_so_long_sleeps_do_not_add_up():
    system = Scripted()
    recording = run(play(system, user(20.01)), oversleep=0.004)
    times, chunks = zip(*system.sent, strict=True)
    assert times == pytest.approx([0.02 * number + 0.004 for number in range(1, 1002)])
    assert b"".join(chunks) == user(20.01).pcm()
    assert recording.worst_lateness == pytest.approx(0.004)
    assert len(recording.speech.samples) == 20.01 * RATE


def test_a_burst_plays_at_its_own_pace_until_the_server_says_stop():
    burst = [(0.5, sound(1, "a")), (0.501, Words("Hel")), (0.502, Words("lo")), (0.51, sound(1, "a"))]
    system = Scripted([(0.1, Stop()), *burst, (0.6, sound(1, "b")), (1.75, Stop()), (2.5, sound(9, "c"))])
    recording = run(play(system, user(3)))
    assert spans(recording.speech) == [(0.5, 1.75), (2.5, 3)]
    assert system.truncated == [("a", 1.25), ("b", 0)]
    assert [(event.at, event.kind, event.text) for event in recording.events] == [
        (0.1, "user_heard", ""),
        (0.5, "onset", ""),
        (0.501, "words", "Hello"),
        (1.75, "stop", ""),
        (2.5, "onset", ""),
        (3, "cut_off", ""),
    ]


@pytest.mark.parametrize(
    ("step", "at", "pause"),
    [(0.02, 0.5, 0.13), (0.02, 0.99, 0.2), (0.08, 0.161, 0.13)],
    ids=["in the middle", "over the end", "between long steps"],
)
def test_a_pause_of_the_driver_fails_the_try(step, at, pause):
    with pytest.raises(Late, match="the limit is 100 ms"):
        run(play(Scripted([(at, pause)], step=step), user(1)))


def test_a_connection_that_is_lost_at_the_last_moment_fails_the_try():
    with pytest.raises(ConnectionError):
        run(play(Scripted([(0.999, ConnectionError())]), user(1)))


def test_one_late_moment_does_not_delay_the_rest_of_a_continuous_stream():
    recording = run(play(Scripted([(0.5, 0.09)], speaks=[(2, 3)]), user(4)))
    assert spans(recording.speech) == [(2.003, 3.003)]


def test_a_little_jitter_of_the_server_is_made_up_for():
    silence = Sound(bytes(2 * RATE // 20))
    jitter = [(0.18, silence), (0.18, silence), (0.18, sound(1))]  # The queue ran out at 0.1 s.
    [(onset, _)] = spans(run(play(Scripted(jitter, speaks=[], hangs_at=0.09), user(3))).speech)
    assert onset == pytest.approx(0.233)  # The second piece is skipped, but for the cushion.


def test_a_servers_own_backlog_is_not_made_up_for():
    backlog = [(0.5, Sound(bytes(2 * RATE))), (0.5, sound(1))]
    assert spans(run(play(Scripted(backlog, speaks=[], hangs_at=0.1), user(3))).speech) == [(1.5, 2.5)]


@pytest.mark.parametrize("hangs_at", [0.001, 1])
def test_a_continuous_stream_that_dries_up_is_not_taken_for_silence(hangs_at):
    with pytest.raises(Unavailable, match="sent no audio"):
        run(play(Scripted(speaks=[], hangs_at=hangs_at), user(5)))
    assert spans(run(play(Scripted(speaks=[]), user(5))).speech) == []


def test_a_line_says_where_its_speech_lies_and_what_could_be_heard():
    system = Scripted([(1.5, sound(1))])

    async def talk():
        async with open_line(system) as line:
            await line.wait(0.25)
            start = await line.say(user(1))
            await line.wait(2)
            return start, line.audible(start), await line.recording()

    start, audible, recording = run(talk())
    assert spans(Speech.from_pcm(b"".join(chunk for _, chunk in system.sent), RATE)) == [(start, start + 1)]
    assert audible == pytest.approx((1.5, 2.5))
    assert (spans(recording.speech), recording.speech.seconds) == ([(1.5, 2.5)], start + 3)


def replies(system, count=1, **options):
    async def talk():
        async with quiet_dialogue(system, QuietOptions(**options)) as dialogue:
            return [await dialogue.reply(Turn(user(1))) for _ in range(count)]

    return run(talk())


def test_a_reply_outlasts_its_pauses_and_ends_with_silence():
    words = [(2.0, Words("One.")), (4.0, Words(" Two.")), (9.0, Words("Three."))]
    first, second = replies(Scripted(words, speaks=[(2, 3), (4, 5), (9, 9.5)]), 2)
    assert (first.text, spans(first.speech)) == ("One. Two.", [(0.1, 1.1), (2.1, 3.1)])
    assert (second.text, spans(second.speech)) == ("Three.", [(0.1, 0.6)])


def test_a_reply_is_not_over_while_more_of_it_waits_in_the_queue():
    after_a_stall = [(4.8, Sound(bytes(RATE) + tone(1, RATE) + bytes(6 * RATE)))]
    (reply,) = replies(Scripted(after_a_stall, speaks=[(2, 3)], hangs_at=3))
    assert spans(reply.speech) == [(0.1, 1.1), (3.4, 4.4)]


def test_a_sound_during_the_users_turn_is_not_the_end_of_the_reply():
    (reply,) = replies(Scripted(speaks=[(0.4, 0.6), (5, 6)]))
    assert spans(reply.speech) == [(0.1, 0.3), (4.7, 5.7)]


def test_a_system_may_say_nothing_or_never_end():
    assert replies(Scripted(speaks=[]))[0].speech is None
    (endless,) = replies(Scripted(speaks=[(2, 99)]), reply_seconds=5)
    assert endless.events[-1].kind == "cut_off"
    assert endless.speech.seconds == pytest.approx(4.2, abs=0.15)


def test_a_reply_whose_stream_dries_up_is_not_taken_as_finished():
    with pytest.raises(Unavailable, match="sent no audio"):
        replies(Scripted(speaks=[(2, 9)], hangs_at=3))
