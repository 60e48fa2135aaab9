"""The organizers' pages at the size of a large event, while its evidence changes. `--count` has no effect on them."""

import shutil
from pathlib import Path

from benchmarks.installation import ROOT
from benchmarks.versus.workload import Figures, Workload


def many_ratings(workload: Workload, tree: Path) -> Figures:
    """240,000 ratings of 8 teams."""
    return _time_pages(workload, tree, "ratings")


def many_teams(workload: Workload, tree: Path) -> Figures:
    """100 teams on 900 dialogues, with ten ratings of each clip."""
    return _time_pages(workload, tree, "teams")


def full_duplex(workload: Workload, tree: Path) -> Figures:
    """Track II's ten teams on 4,980 items."""
    return _time_pages(workload, tree, "duplex")


def _time_pages(workload: Workload, tree: Path, case: str) -> Figures:
    script, built = ROOT / "benchmarks" / "busy_pages.py", workload.folder / case
    if not built.exists():  # The earlier revision goes first, and the working tree upgrades what it built.
        workload.run_python(tree, script, "build", case, built)
    with workload.installation(tree) as installation:
        shutil.copytree(built, installation.home, dirs_exist_ok=True)
        lines = workload.run_python(tree, script, "measure", case, installation.home, "--repeats", 3).splitlines()
    return {name: float(figure) for name, _, figure in (line.rpartition(": ") for line in lines)}
