"""Twenty simulated raters with no pause, on the real server and over HTTP, with and without their audio.

The worker has converted the real clips beforehand, as it does when a study opens. Gold clips and traps are made while
the raters work, so their first hearings count. What the worker spends meanwhile is a figure of its own.
"""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.installation import Installation, Server
from benchmarks.raters import HttpRater
from benchmarks.rating_saves import await_idle
from benchmarks.versus.workload import Figures, Workload

RATERS = 20
# It runs on the first tree, which is the earlier one. The other upgrades a copy, so both serve the same study.
_PREPARE = """
import json, sys
from pathlib import Path
from benchmarks.installation import Installation, wait_for
from benchmarks.rating import prepare

installation = Installation(Path(sys.argv[1], "home"))
installation.attach()
links = prepare(Path(sys.argv[1], "corpus"), 8, int(sys.argv[2]), int(sys.argv[3]) - 1)
from challenge.models import Job

with installation.serving():
    wait_for(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists(), 900, "the clips to be converted")
Path(sys.argv[1], "links.json").write_text(json.dumps(links))
"""


def raters(workload: Workload, tree: Path) -> Figures:
    study, clips = workload.folder / "raters", 3 * workload.count // 2
    if not study.exists():
        workload.run_python(tree, "-c", _PREPARE, study, clips, RATERS)
    with workload.installation(tree) as installation:
        _copy_home(study / "home", installation)
        with installation.serving() as server:
            panel = [HttpRater(server.url, link) for link in json.loads((study / "links.json").read_text())]
            for rater in panel:
                rater.sign_in()
                rater.rate()  # The first save loads code and prepares queries.
            await_idle(server)
            saving, _ = _rate(server, panel, clips, with_audio=False)
            listening, worker = _rate(server, panel, clips, with_audio=True)
    return {"save and next clip": saving, "with its audio": listening, "the worker meanwhile": worker}


def _copy_home(home: Path, installation: Installation) -> None:
    shutil.copytree(home, installation.home, ignore=shutil.ignore_patterns("store"), dirs_exist_ok=True)
    shutil.copytree(home / "store", installation.home / "store", copy_function=os.link)


def _rate(server: Server, panel: list[HttpRater], clips: int, with_audio: bool) -> tuple[float, float]:
    """CPU milliseconds for each clip: the web server's, and its worker's."""

    def work(rater: HttpRater) -> None:
        for _ in range(clips):
            if with_audio:
                rater.fetch_audio()
            rater.rate()

    web = psutil.Process(server.process.pid)
    processes = [web, *web.children()]
    before = [sum(each.cpu_times()[:2]) for each in processes]
    with ThreadPoolExecutor(len(panel)) as pool:
        list(pool.map(work, panel))
    spent = [sum(each.cpu_times()[:2]) - seconds for each, seconds in zip(processes, before, strict=True)]
    return 1000 * spent[0] / clips / len(panel), 1000 * sum(spent[1:]) / clips / len(panel)
