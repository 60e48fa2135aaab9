"""Track II at the real size: the memory that its imports take, and the time that its pages take.

Imports read 9,000 recordings with transcripts. They are hard links to a small simulated corpus, so each is read in
full but stored once. Pages are timed in the order shown on copies of the sample's evidence, so a first visit profits
from what earlier pages left in memory.
"""

import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchmarks.installation import Installation
from benchmarks.services import scratch_folder
from humdial.demo.corpus import build_track2

if TYPE_CHECKING:
    from challenge.models import Challenge

MEMORY_TARGET_MB, PAGE_TARGET_SECONDS = 500, 1
SAMPLE_COUNT = 3


def measure_imports(installation: Installation, folder: Path, count: int) -> None:
    build_track2(folder, 1, teams=["Attentive"], transcripts=True)
    for file in list(folder.rglob("*0001_0001*")):
        for number in range(2, count + 1):
            file.with_name(file.name.replace("0001_0001", f"0001_{number:04d}")).hardlink_to(file)
    installation.run("create", "imports", "--protocol", "humdial-track2")
    packages: dict[str, list[object]] = {
        "testset": [folder / "testset"],
        "submission": [folder / "submissions", "--team", "A", "--transcripts"],
    }
    click.echo(f"| Import | Recordings | GB | Seconds | Peak MB (target {MEMORY_TARGET_MB}) |\n|---|---|---|---|---|")
    for kind, arguments in packages.items():
        sizes = [file.stat().st_size for file in Path(str(arguments[0])).rglob("*.wav")]
        cost = installation.measure("import", kind, "imports", *arguments)
        gigabytes = sum(sizes) / 1e9
        click.echo(f"| {kind} | {len(sizes):,} | {gigabytes:.1f} | {cost.seconds:.0f} | {cost.megabytes:.0f} |")


def copies(rows: Iterable[Any], **changes: Any) -> list[Any]:
    def values(row: Any) -> dict[str, Any]:
        return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields if field.name != "id"}

    return [type(row)(**values(row) | changes) for row in rows]


def enlarge(sample: "Challenge", count: int, teams: int) -> None:
    from challenge.models import Item, Response, Submission, Team
    from judging.models import Measurement, Verdict

    originals = list(sample.items.all())
    items = [(item.pk, item) for item in originals]
    for number in range(1, round(count / SAMPLE_COUNT)):
        added = [copy for item in originals for copy in copies([item], key=f"{item.key}_{number}")]
        items += zip((item.pk for item in originals), Item.objects.bulk_create(added), strict=True)

    answers = Response.objects.filter(team__challenge=sample).prefetch_related("measurements", "verdicts")
    by_team_and_item = {(answer.team_id, answer.item_id): answer for answer in answers}
    models = list(sample.teams.all())
    for number, model in enumerate(islice(cycle(models), teams)):
        team, unanswered = model, items[len(originals) :]
        if number >= len(models):
            team, unanswered = Team.objects.create(challenge=sample, name=f"{model.name} {number}"), items
            team.submission = Submission.objects.create(team=team, state=Submission.State.ACCEPTED, version=1)
            team.save()
        pairs = [(by_team_and_item[model.pk, original], item) for original, item in unanswered]
        responses = [copy for answer, item in pairs for copy in copies([answer], team_id=team.pk, item_id=item.pk)]
        measurements, verdicts = [], []
        for (answer, _), response in zip(pairs, Response.objects.bulk_create(responses), strict=True):
            measurements += copies(answer.measurements.all(), response_id=response.pk)
            verdicts += copies(answer.verdicts.all(), response_id=response.pk)
        Measurement.objects.bulk_create(measurements)
        Verdict.objects.bulk_create(verdicts)


def measure_pages(challenge: "Challenge") -> None:
    from django.test import Client
    from django.urls import reverse

    from challenge.models import Response, User
    from scoring.domain.duplex.overrulings import overrule_label

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.get_or_create(username="organizer", is_superuser=True)[0])
    responses = Response.objects.filter(team__challenge=challenge)
    response = responses.select_related("team__challenge", "item")[0]
    paths = {"timeline": reverse("duplex-timeline", args=[challenge.slug, response.pk])}
    for name in ("scenarios", "latency", "items", "review", "profile"):
        paths[name] = reverse(f"duplex-{name}", args=[challenge.slug])
    paths["leaderboard"] = reverse("leaderboard", args=[challenge.slug])

    def timed(path: str) -> str:
        started = time.process_time()
        if (status := client.get(path).status_code) != 200:
            raise click.ClickException(f"{path} answered {status}.")
        return f"{time.process_time() - started:.2f}"

    click.echo(f"\n{responses.count():,} responses. CPU seconds, target {PAGE_TARGET_SECONDS}.\n")
    click.echo("| Page | First visit | Again | After an overruling |\n|---|---|---|---|")
    for name, path in paths.items():
        first, again = timed(path), timed(path)
        overrule_label(response, "C_RESUME", "To time the page.", None)
        click.echo(f"| {name} | {first} | {again} | {timed(path)} |")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["imports", "pages"]))
@click.option("--count", default=250, show_default=True, help="Items for each language and scenario.")
@click.option("--teams", default=10, show_default=True, type=click.IntRange(3))
def main(parts: tuple[str, ...], count: int, teams: int) -> None:
    with scratch_folder() as folder:
        if "imports" in parts or not parts:
            measure_imports(Installation(folder / "imports"), folder / "corpus", count)
        if "pages" in parts or not parts:
            Installation(folder / "pages").attach()
            from humdial.demo.track2 import build_track2_sample

            sample = build_track2_sample(count=SAMPLE_COUNT)
            enlarge(sample, count, teams)
            measure_pages(sample)


if __name__ == "__main__":
    main()
