"""Back up a simulated Track I challenge on SQLite, and restore it on SQLite and on PostgreSQL.

The backup is made before any release, so each installation freezes its own. All must have the same signature.
"""

from pathlib import Path

import click

from benchmarks.installation import Installation
from benchmarks.services import Postgres, scratch_folder
from humdial.demo.corpus import TRACK1_TEAMS, build_track1

PANEL = 10


def fill(installation: Installation, corpus: Path, count: int) -> str:
    """Returns the challenge's slug."""
    installation.attach()
    from annotation.models import Rating
    from benchmarks.simulated_challenge import add_ratings, add_verdicts
    from humdial.demo.challenges import import_corpus

    build_track1(corpus, count, teams=list(TRACK1_TEAMS), distinct=True, zipped=False)
    challenge = import_corpus("Backed up", "humdial-track1", corpus)
    add_verdicts(challenge)
    add_ratings(challenge, PANEL, PANEL)
    print(f"{len(TRACK1_TEAMS)} teams, {challenge.items.count()} dialogues, {Rating.objects.count():,} scores")
    return challenge.slug


def freeze(installation: Installation, slug: str) -> str:
    from scoring.domain.releases.archive import read_archive

    archive = installation.home / "release.zip"
    installation.run("release", slug, "--out", archive)
    manifest, _ = read_archive(archive)
    return manifest.signature


@click.command(help=__doc__)
@click.option("--count", default=150, help="Dialogues for each language and task.")
def main(count: int) -> None:
    with scratch_folder() as folder, Postgres(folder / "postgres") as postgres:
        original, backup = Installation(folder / "original"), folder / "backup.zip"
        slug = fill(original, folder / "corpus", count)
        cost = original.measure("backup", "--out", backup)
        print(
            f"Backup of {backup.stat().st_size / 1e6:,.0f} MB: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB of memory"
        )
        signatures = {"original": freeze(original, slug)}
        for name, variables in {"SQLite": {}, "PostgreSQL": {"DATABASE_URL": postgres.url}}.items():
            restored = Installation(folder / f"on-{name}", variables)
            cost = restored.measure("restore", backup)
            print(f"Restore on {name}: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB of memory")
            signatures[name] = freeze(restored, slug)
    for name, signature in signatures.items():
        print(f"{name:>10}: {signature}")
    if len(set(signatures.values())) > 1:
        raise click.ClickException("The signatures differ.")


if __name__ == "__main__":
    main()
