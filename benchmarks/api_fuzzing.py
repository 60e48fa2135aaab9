"""Schemathesis against the API of a server on loopback, which holds a small challenge."""

import subprocess
import sys
from pathlib import Path

import click

from benchmarks.installation import Installation
from benchmarks.services import Postgres, scratch_folder
from humdial.demo.corpus import build_track1

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
SETTINGS = """
[parameters]
"path.slug" = "fuzzed"
"""


@click.command(help=__doc__)
@click.option("--examples", default=40, help="For each operation.")
def main(examples: int) -> None:
    with scratch_folder() as folder, Postgres(folder / "postgres") as postgres:  # the stricter of the databases
        installation = Installation(folder / "home", {"DATABASE_URL": postgres.url, "HUMDIAL_API_RATE": "1000000"})
        installation.attach()
        from benchmarks.simulated_challenge import add_ratings, add_verdicts
        from challenge.accounts.members import add_member
        from humdial.demo.challenges import import_corpus
        from humdial.domain.tokens import issue_token
        from scoring.domain.releases.freeze import freeze_release

        build_track1(folder / "corpus")
        challenge = import_corpus("Fuzzed", "humdial-track1", folder / "corpus")
        add_verdicts(challenge)
        add_ratings(challenge, panel=3, per_clip=3)
        freeze_release(challenge)
        # An organizer and no worker, so that no made-up address of a judge or path on the server is ever used.
        token = issue_token(add_member(challenge, "Fuzzer", "organizer", by=None).user, "Fuzzing")
        (folder / "schemathesis.toml").write_text(SETTINGS)
        with installation.serving("--no-worker") as server:
            command = [str(Path(sys.executable).with_name("schemathesis")), "run", f"{server.url}/api/v1/schema/"]
            options = [
                "--checks",
                CHECKS,
                "--max-examples",
                str(examples),
                "--seed",
                "1",
                "--phases",
                "coverage,fuzzing",
            ]
            finished = subprocess.run([*command, *options, "--header", f"Authorization: Bearer {token}"], cwd=folder)
            print(server.output)
    raise SystemExit(finished.returncode)


if __name__ == "__main__":
    main()
