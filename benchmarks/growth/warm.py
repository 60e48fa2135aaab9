"""Prints the CPU milliseconds and the peak megabytes of one piece of work, once the modules that it needs are loaded.

`benchmarks.versus` runs this file on earlier revisions too, so it imports nothing from the other benchmarks.
"""

import hashlib
import io
import os
import resource
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import django

from humdial.cli import main

TODAY = ("annotation.domain.effects", "challenge.storage.renditions", "challenge.storage.audio")
BEFORE_THE_REDESIGN = ("annotation.rating.effects", "challenge.audio.listening", "challenge.audio.store")


def make_gold(recording: str) -> None:
    names = TODAY if find_spec("annotation.domain") else BEFORE_THE_REDESIGN
    effects, renditions, store = map(import_module, names)
    with Path(recording).open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        store.keep_audio(sha256, file)
    renditions.open_rendition(renditions.Rendition((sha256,), True, effects.Stutter())).close()


def work(name: str, path: str, *options: str) -> None:
    if name == "gold":
        make_gold(path)
        return
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        if main([name, path, *options], standalone_mode=False):
            raise RuntimeError(f"humdial {name} failed on {path}.")


if __name__ == "__main__":
    name, tiny, path, *options = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "humdial.settings"
    django.setup()
    work(name, tiny, *options)
    began = time.process_time()
    work(name, path, *options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(1000 * (time.process_time() - began), peak)
