"""Each kind from Track I's test set to a judged score, through faults and with no dialect named."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.harness.stand_in_chat import DIALECTS, StandInChat
from benchmarks.harness.stand_in_streams import KINDS, Script, StandInStream, tone
from challenge.domain.challenges import find_challenge
from humdial.library.driving import drive
from scoring.domain.evidence import compute_results
from tests.fixtures.tiny_testsets import ANSWER, write_dialogues

SYSTEMS = [
    *(("chat", dialect) for dialect in DIALECTS),
    *((kind, "ga") for kind in KINDS),
    ("realtime", "beta"),
    ("cascade", "openai"),
    ("command", ""),
]


def drive_stand_in(folder, kind, dialect):
    def run(**settings):
        return drive(folder / "testset", folder / f"{kind}-{dialect}", protocol="humdial-track1", kind=kind, **settings)

    if kind == "command":
        return run(options={"command": shlex.join([sys.executable, "-S", "-c", ANSWER])})
    if kind not in KINDS:
        with StandInChat(dialect=dialect) as server:
            server.faults += ["503", "drop"]
            return run(url=server.url, model=server.model)
    script = Script(delay=0.1, reply=tone(0.3), piece_seconds=0.05, dialect=dialect)
    with StandInStream(kind, script, keeps_log=False) as server:
        server.faults += ["error", "drop"]
        return run(url=server.url, model=server.model, max_lateness=60, options={"quiet_seconds": 0.2})


@pytest.fixture
def records(server, tmp_path):
    write_dialogues(tmp_path / "testset", languages=["en"], tasks=[1])
    with ThreadPoolExecutor(len(SYSTEMS)) as threads:
        return dict(zip(SYSTEMS, threads.map(lambda each: drive_stand_in(tmp_path, *each), SYSTEMS), strict=True))


def test_every_kind_reaches_a_score(transactional_db, humdial, stand_in, run_judge, records, tmp_path):
    """The judge gives 3 only where it is shown the system's words."""
    stand_in.score = lambda material, dimension, levels: (
        3 if "simulated reply" in material or "I see" in material else 1
    )
    humdial("create", "Lab", "--protocol", "humdial-track1")
    humdial("import", "testset", "Lab", tmp_path / "testset")
    for (kind, dialect), record in records.items():
        assert (record.is_complete, record.failed_tries > 0) == (True, kind != "command"), (kind, dialect)
        team = f"{kind}-{dialect}"
        imported = humdial("import", "submission", "Lab", tmp_path / team, "--team", team)
        assert imported.exit_code == 0, imported.output
    run_judge(find_challenge("Lab"))

    results = compute_results(find_challenge("Lab"))
    scores = {system: results.figure("-".join(system), "T1", "en").value for system in SYSTEMS}
    assert scores == dict.fromkeys(SYSTEMS, 3)
