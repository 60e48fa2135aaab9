"""Running many parts at once: trying again, backing off, and knowing when to stop."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from challenge.common.problems import Message
from challenge.readers.drive_record import Failure, Take
from challenge.services.http import Misconfigured, ServiceError, Throttled, Unavailable, Unreachable
from challenge.services.retries import FEWEST_FAILURES_OF_AN_OUTAGE, TRIES_TO_CONNECT, failed_pause, throttled_pauses
from driving.clock import Late
from driving.interfaces.system import System, add_usage
from driving.run.folder import DriveFolder
from driving.run.notes import Notes
from driving.run.plan import DriveOptions, Progress
from driving.run.scripts import Part

MOST_FAILED_TRIALS = 3
TRIES_IN_A_TRIAL = 3  # a broken system should not take long to show
TRIES_TO_CONNECT_AT_FIRST = 2
LONGEST_PAUSE_SECONDS = 60  # unless the server names a longer one


class Sessions:
    """`progress` may be read from another thread. `takes` and `failures` are by the part's name."""

    def __init__(
        self, parts: Sequence[Part], takes: dict[str, Take], system: System, folder: DriveFolder, options: DriveOptions
    ) -> None:
        self.system, self.folder, self.options, self.takes = system, folder, options, takes
        self.failures: dict[str, Failure] = {}
        self.failed_tries = 0
        self._waiting = deque(part for part in parts if part.name not in takes)
        self._most = options.concurrency or system.usual_concurrency
        self._allowed: float = self._most  # falls when the server or this machine cannot keep up, and slowly recovers
        self._busy = self._failed_in_a_row = self._successes = 0
        self._freed = asyncio.Event()
        self._held_until = 0.0
        self._began, self._settled_before = time.monotonic(), len(takes)
        self.progress = Progress(
            total=len(parts),
            done=len(takes),
            failed=0,
            seconds_to_send=sum(part.seconds for part in self._waiting),
            usage=add_usage(*(take.usage for take in takes.values())),
            is_trial=len(self._waiting) > self._most and not takes,
        )

    async def run(self) -> None:
        """Raises Misconfigured when there is no use in going on."""
        if self.progress.is_trial:
            await self._try_first()
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._most, len(self._waiting))):
                    group.create_task(self._work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _try_first(self) -> None:
        """Drives one part at a time until one succeeds. Those that failed before it get all their tries later."""
        tried = []
        while self._waiting and not self.takes:
            tried.append(self._waiting.popleft())
            await self._drive(tried[-1])
        if self.takes:
            self._waiting += tried[:-1]
            self.failures.clear()
        self._began, self._settled_before = time.monotonic(), len(self.takes)
        seconds = sum(part.seconds for part in self._waiting)
        self.progress = replace(
            self.progress, is_trial=False, failed=len(self.failures), seconds_to_send=seconds, seconds_left=None
        )

    async def _work(self) -> None:
        while self._waiting:
            await self._drive(self._waiting.popleft())

    async def _drive(self, part: Part) -> None:
        notes = Notes(self.folder.notes(part), self._pace, self.system.settings.hide_keys)
        tries = counted = 0
        while True:
            kept, successes, tries = notes.kept, self._successes, tries + 1
            try:
                return await self._try(part, notes, tries)
            except ServiceError as failure:
                error = self._without_secrets(failure)
            self.failed_tries += 1
            if notes.kept > kept:  # Each turn of a dialogue has its own tries.
                counted = 0
            pause = self._pause_after(error, counted)
            self.progress = replace(self.progress, last_problem=error.message)
            # Being told to wait is no failure while the server serves others.
            counted += not (isinstance(error, Throttled) and self._successes > successes)
            is_hurried = self.progress.is_trial and not isinstance(error, Throttled)
            if pause is None or counted >= self.options.tries or (is_hurried and counted >= TRIES_IN_A_TRIAL):
                return self._fail(part, error)
            await asyncio.sleep(pause * random.uniform(1, 1.2))

    async def _try(self, part: Part, notes: Notes, tries: int) -> None:
        while self._busy >= int(self._allowed):
            self._freed.clear()
            await self._freed.wait()
        self._busy += 1
        try:
            await self._pace()
            performance = await part.perform(self.system, notes)
        finally:
            self._busy -= 1
            self._freed.set()
        take = Take(**self.system.settings.hide_keys(performance.take.model_dump()) | {"tries": tries})
        take = take.model_copy(update={"items": performance.take.items})
        await asyncio.to_thread(self.folder.keep, part, replace(performance, take=take))
        self.takes[part.name], self._failed_in_a_row = take, 0
        self._successes += 1
        self._allowed = min(self._most, self._allowed + 1 / self._allowed)
        self._settle(part, take)

    async def _pace(self) -> None:
        while (seconds := self._held_until - time.monotonic()) > 0:
            await asyncio.sleep(seconds)

    def _pause_after(self, error: ServiceError, earlier_tries: int) -> float | None:
        """None if another try cannot help."""
        tries_to_connect = min(self.options.tries, TRIES_TO_CONNECT if self._successes else TRIES_TO_CONNECT_AT_FIRST)
        if isinstance(error, Misconfigured):
            raise error
        if isinstance(error, Unreachable) and earlier_tries + 1 >= tries_to_connect:
            raise Misconfigured(error.message)
        if isinstance(error, Throttled | Late):
            self._allowed = max(1, self._allowed - 1)
        if isinstance(error, Throttled):
            for_all, for_this = throttled_pauses(error, earlier_tries)
            self._held_until = max(self._held_until, time.monotonic() + for_all)
            return for_this
        if isinstance(error, Unavailable):
            return min(failed_pause(error, earlier_tries), error.retry_after or LONGEST_PAUSE_SECONDS)
        return None

    def _fail(self, part: Part, error: ServiceError) -> None:
        self.failures[part.name] = Failure(items=list(part.items), role=part.role, problem=error.message.to_json())
        # A resumed drive may have only those parts left that the server refuses, which is no outage.
        self._failed_in_a_row += isinstance(error, Unavailable) or not self.takes
        self._settle(part, None)
        enough = MOST_FAILED_TRIALS if self.progress.is_trial else max(FEWEST_FAILURES_OF_AN_OUTAGE, self._most)
        if self._failed_in_a_row >= enough and not (self.options.give_up and self.takes):
            raise Misconfigured(
                Message(
                    "The system fails on one item after another. Mend it, then run the drive again. "
                    "The last failure: %(problem)s",
                    problem=error.message,
                )
            )

    def _settle(self, part: Part, take: Take | None) -> None:
        progress, settled = self.progress, len(self.takes) + len(self.failures)
        # The first takes end together, after the time of one.
        pace = (time.monotonic() - self._began) / max(settled - self._settled_before, int(self._allowed))
        self.progress = replace(
            progress,
            done=len(self.takes),
            failed=len(self.failures),
            seconds_to_send=max(0, progress.seconds_to_send - part.seconds),
            seconds_left=pace * (progress.total - settled),
            usage=add_usage(progress.usage, take.usage if take else {}),
        )

    def _without_secrets(self, error: ServiceError) -> ServiceError:
        settings = self.system.settings
        params = settings.hide_keys(error.message.params)
        if settings.shown_as and "place" in params:
            params["place"] = settings.shown_as
        return type(error)(Message(error.message.template, **params), error.retry_after)
