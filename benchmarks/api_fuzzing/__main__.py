"""Schemathesis against the API of a server on loopback, as a team member, an organizer and an administrator.

Every address of a judge, a live system or a transcriber is replaced by a stand-in's before it is sent, and every path
by a package of our own. No mail server is set and no worker runs, so the jobs that requests queue are not tested.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import httpx

from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.installation import Installation
from benchmarks.services import Postgres, scratch_folder

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
ADDRESSES = ("url", "transcriber_url", "speech_url")
# The routes of each role. The team goes first, as the organizer may disqualify it or close the appeals.
ROUTES = {
    "team": r"/(appeals|announcements|departures|dev-history|live-leaderboard|rules|scores|submissions|inputs)/$",
    "organizer": r"^/api/v1/(challenges|events)/",
    "administrator": r"^/api/v1/(judges/|systems/|challenges/$)|/(submissions|ratings|verdicts)/$",  # with a `path`
}


@click.command(help=__doc__)
@click.option("--examples", default=25, help="For each operation.")
@click.option("--only", default="", help="A regular expression that the paths must match.")
@click.option("--phases", default="coverage,fuzzing", help="Coverage tries each field's bounds, and takes longest.")
@click.option("--seed", default=1)
def main(examples: int, only: str, phases: str, seed: int) -> None:
    # PostgreSQL is the stricter of the databases.
    with scratch_folder() as folder, Postgres(folder / "postgres") as postgres, StandInChat() as stand_in:
        variables = {"DATABASE_URL": postgres.url, "HUMDIAL_API_RATE": "1000000", "HUMDIAL_ASR_URL": stand_in.url}
        installation = Installation(folder / "home", {**variables, "HUMDIAL_ASR_MODEL": stand_in.model})
        installation.attach()
        from benchmarks.api_fuzzing.event import build_event, stored_addresses

        event = build_event(folder / "corpus", stand_in.url)
        (folder / "schemathesis.toml").write_text(_settings(event.paths, event.values), encoding="utf-8")
        os.environ["SCHEMATHESIS_HOOKS"] = "benchmarks.api_fuzzing.hooks"
        pinned = {**dict.fromkeys(ADDRESSES, stand_in.url), "path": event.bodies["/submissions/"]["path"]}
        (folder / "hooks.json").write_text(json.dumps({"pinned": pinned, "bodies": event.bodies}), encoding="utf-8")
        failed = False
        with installation.serving("--no-worker") as server:
            schema = httpx.get(f"{server.url}/api/v1/schema/", timeout=300, trust_env=False)
            (folder / "schema.json").write_bytes(schema.content)
            paths = [path for path in schema.json()["paths"] if re.search(only, path)]
            for role, routes in ROUTES.items():
                if chosen := [f"--include-path={path}" for path in paths if re.search(routes, path)]:
                    print(f"As the {role}:", flush=True)
                    command = [str(Path(sys.executable).with_name("schemathesis")), "run", "schema.json", *chosen]
                    command += ["--no-shrink", "--continue-on-failure", "--request-timeout=120"]
                    command += [f"--checks={CHECKS}", f"--max-examples={examples}", f"--phases={phases}"]
                    command += [f"--url={server.url}", f"--header=Authorization: Bearer {event.tokens[role]}"]
                    failed |= bool(subprocess.run([*command, f"--seed={seed}"], cwd=folder).returncode)
            print(server.output)
        _report(folder / "answers.tsv")
        strays = stored_addresses() - {stand_in.url}
        print("Stored addresses other than the stand-in's:", len(strays))
    raise SystemExit(failed or bool(strays))


def _report(answers: Path) -> None:
    """An operation that only ever refused was tested no deeper than its guards."""
    rows = [line.split("\t") for line in answers.read_text(encoding="utf-8").splitlines()]
    operations = {operation for operation, _ in rows}
    refused = operations - {operation for operation, status in rows if status.startswith("2")}
    print(f"{len(rows)} requests to {len(operations)} operations:", dict(Counter(f"{row[1][0]}xx" for row in rows)))
    print(f"{len(refused)} operations never succeeded:", *sorted(refused), sep="\n  ")


def _settings(paths: dict[str, dict[str, Any]], values: dict[str, Sequence[Any]]) -> str:
    """A made-up id finds nothing, so paths name real objects, and bodies and queries mostly do."""
    lines = ['suppress-health-check = ["all"]', "[parameters]", '"path.slug" = "fuzzed"']
    lines += [f'"{name}" = {{ dictionary = "d{n}", probability = 0.8 }}' for n, name in enumerate(values)]
    for n, entries in enumerate(values.values()):
        lines += [f"[dictionaries.d{n}]", f"values = {json.dumps(entries)}"]
    for pattern, parameters in paths.items():
        lines += ["[[operations]]", f"include-path-regex = '{pattern}'", "[operations.parameters]"]
        lines += [f'"path.{name}" = {json.dumps(value)}' for name, value in parameters.items()]
    return "\n".join(lines)


if __name__ == "__main__":
    main()
