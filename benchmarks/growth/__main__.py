"""How the CPU time and the memory of each command and page grow when one axis of its input grows ten times.

Each row has the CPU time and added memory at the smaller size, and then both as multiples for each axis. A multiple of
about 10 is linear, and a smaller one means that a fixed cost still dominates: raise --scale to see past it. Commands
pay for no start-up, except that of a worker which they start. Pages have no results cached. All data is simulated.
"""

import gc
import logging
import pkgutil
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import ROOT, Installation

if TYPE_CHECKING:
    from benchmarks.growth.meter import Use

SCENARIOS = ("tables", "components", "unlabelled", "dialogues", "judging", "track1", "track2", "building")
GROWTH, TOLERATED_GROWTH = 10, 15
LEAST_MEGABYTES = 5  # Less than this is the allocator's noise.
LAZY_MODULES = ("scipy.stats", "scipy.signal", "scipy.optimize", "scipy.sparse.csgraph", "openpyxl", "pyloudnorm")


def load_modules() -> None:
    folders = [str(ROOT / "humdial" / name) for name in ("commands", "library")]
    ours = [f"humdial.{Path(each).name}.{module.name}" for each in folders for module in pkgutil.iter_modules([each])]
    for name in (*ours, *LAZY_MODULES):
        import_module(name)


def run(scenario: Callable[..., Iterator[tuple[str, "Use"]]], sizes: dict[str, int], scratch: Path) -> dict[str, "Use"]:
    from django.db import connections

    connections.close_all()
    shutil.rmtree(scratch / "home")
    shutil.copytree(scratch / "empty", scratch / "home")
    gc.freeze()  # A fork's collections would otherwise copy all that it inherits.
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        return dict(scenario(Path(folder), **sizes))


def describe_growth(axis: str, small: "Use", large: "Use") -> str:
    time = large.milliseconds / small.milliseconds
    memory = max(large.megabytes, LEAST_MEGABYTES) / max(small.megabytes, LEAST_MEGABYTES)
    figures = f"{axis} {time:.1f}, {memory:.1f}"
    return f"**{figures} faster than its input**" if max(time, memory) > TOLERATED_GROWTH else figures


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(SCENARIOS), help="May be repeated; the default is all.")
@click.option("--axis", "axes", multiple=True, help="Grow only this axis, such as items, teams or raters.")
@click.option("--scale", default=1, type=click.IntRange(1), help="Multiplies the items of the smaller size.")
def main(only: tuple[str, ...], axes: tuple[str, ...], scale: int) -> None:
    with tempfile.TemporaryDirectory() as folder, StandInJudge() as judge:
        scratch = Path(folder)
        Installation(scratch / "home", judge.environment).attach()
        from django.db import connections

        from benchmarks.growth import pages, scenarios

        connections.close_all()
        shutil.copytree(scratch / "home", scratch / "empty")
        load_modules()
        logging.disable(logging.WARNING)  # Routes that take no GET are found by asking.
        click.echo(
            "| Scenario | Command or route | CPU ms | MB | CPU and memory at ten times the |\n" + "|---" * 5 + "|"
        )
        unvisited = set(pages.route_names())
        for name in only or SCENARIOS:
            scenario: Any = getattr(scenarios, name)
            sizes = {axis: size * (scale if axis == "items" else 1) for axis, size in scenario.__kwdefaults__.items()}
            small, growths = run(scenario, sizes, scratch), defaultdict[str, list[str]](list)
            for axis in (axis for axis in sizes if axis in axes or not axes):
                for step, large in run(scenario, sizes | {axis: GROWTH * sizes[axis]}, scratch).items():
                    growths[step] += [describe_growth(axis, small[step], large)] if step in small else []
            for step, use in small.items():
                click.echo(
                    f"| {name} | {step} | {use.milliseconds:,.0f} | {use.megabytes:.0f} | {'; '.join(growths[step])} |"
                )
                unvisited.discard(step.strip("`"))
        click.echo(f"\nRoutes that were not asked, took no GET, or had nothing to show: {', '.join(sorted(unvisited))}")


if __name__ == "__main__":
    main()
