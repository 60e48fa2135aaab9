"""Which thread serves a request. Raters' saves and audio have threads of their own, so they wait for no other page."""

from typing import Any

from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher

from annotation.views.shortcut import CLIP_PATH


class Lanes:
    """Takes the place of waitress's one queue of requests."""

    def __init__(self, threads: int, saving_threads: int) -> None:
        self._pages, self._audio, self._saves = _lane(threads), _lane(threads), _lane(saving_threads)

    def add_task(self, channel: Any) -> None:
        request = channel.requests[0]
        if request.error or not CLIP_PATH.match(request.path):
            self._pages.add_task(channel)
        else:
            (self._saves if request.command == "POST" else self._audio).add_task(channel)

    def shutdown(self) -> None:
        for lane in (self._saves, self._audio, self._pages):
            lane.shutdown()


class Channel(HTTPChannel):
    def handle_write(self) -> None:
        """Waits while a request's thread is sending. waitress itself tries again and again, which burns a core."""
        with self.outbuf_lock:
            super().handle_write()


def _lane(threads: int) -> ThreadedTaskDispatcher:
    lane = ThreadedTaskDispatcher()
    lane.set_thread_count(threads)
    return lane
