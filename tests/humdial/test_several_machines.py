"""PostgreSQL, Redis and real workers, each worker with a home of its own, as if on its own machine."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import boto3
import httpx
import psycopg
import pytest
import redis

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation, kill_tree, wait_for
from benchmarks.services import PgBouncer, Postgres, Redis, SeaweedS3, find_program, scratch_folder

pytestmark = pytest.mark.cluster
JUDGED_REPLIES = 18


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def start_worker(stack, installation, *arguments):
    worker = installation.start("worker", *arguments)
    stack.callback(kill_tree, worker.process)
    return worker


def test_two_workers_share_the_judge_s_limit_and_outlive_each_other_and_the_broker(stack, track1_corpus):
    if not (find_program("initdb") and find_program("redis-server")):
        pytest.skip("PostgreSQL and Redis are not installed")
    folder = stack.enter_context(scratch_folder())
    postgres, broker = stack.enter_context(Postgres(folder / "pg")), stack.enter_context(Redis(folder / "redis"))
    judge = stack.enter_context(StandInJudge(delay=0.05))
    shared = {
        **judge.environment,
        "DATABASE_URL": postgres.url,
        "CELERY_BROKER_URL": broker.url,
        "HUMDIAL_STORE": str(folder / "store"),
        "HUMDIAL_JUDGE_CONCURRENCY": "3",
        "HUMDIAL_JUDGE_THREADS": "2",
        "HUMDIAL_LEASE_SECONDS": "4",
    }
    web, first, second = (Installation(folder / name, shared) for name in ("web", "first", "second"))
    web.run("create", "c", "--protocol", "humdial-track1")
    web.run("import", "testset", "c", track1_corpus / "testset")
    web.run("import", "submission", "c", track1_corpus / "submissions/Aurora.zip", "--team", "Aurora")
    database = stack.enter_context(psycopg.connect(postgres.url, autocommit=True))

    def count(rows):
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

    doomed = start_worker(stack, first, "--queue", "judge")
    start_worker(stack, second, "--queue", "judge", "--queue", "default")
    wait_for(lambda: count("challenge_worker") == 2)
    judge.gate.clear()
    web.manage("shell", "-c", "from challenge.jobs.runs import start_run; start_run(Challenge.objects.get())")
    wait_for(lambda: judge.in_flight == 3, what="more requests than one worker has threads")
    assert (count("challenge_job WHERE state = 'running' AND queue = 'judge'"), judge.most_in_flight) == (3, 3)

    kill_tree(doomed.process)
    redis.Redis.from_url(broker.url).flushall()
    judge.gate.set()
    wait_for(lambda: count("challenge_run WHERE state = 'done'"))
    assert count("judging_verdict WHERE status = 'scored'") == JUDGED_REPLIES
    assert count("challenge_job WHERE lost_leases > 0") > 0
    assert judge.most_in_flight == 3
    with web.serving("--no-worker") as server:
        assert httpx.get(f"{server.url}/health/ready/").json()["workers"] == {
            "default": True,
            "judge": True,
            "speech": False,
        }


def test_behind_pgbouncer_a_challenge_goes_from_two_first_starts_to_a_release(stack, track2_corpus):
    if not (find_program("initdb") and find_program("pgbouncer")):
        pytest.skip("PostgreSQL and PgBouncer are not installed")
    folder = stack.enter_context(scratch_folder())
    postgres = stack.enter_context(Postgres(folder / "pg"))
    pooler = stack.enter_context(PgBouncer(folder / "pooler", postgres))
    pooled = Installation(folder / "home", {"DATABASE_URL": pooler.url})
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: pooled.run("create", name, "--protocol", "humdial-track2"), "cd"))
    pooled.run("import", "testset", "c", track2_corpus / "testset")
    package = track2_corpus / "submissions/Attentive"
    pooled.run("import", "submission", "c", package, "--team", "Attentive", "--status", "baseline", "--transcripts")
    assert "Traceback" not in pooled.run("run", "c").stderr
    link = re.search(r"/enter/\S+", pooled.run("invite", "c", "Olga", "--role", "organizer").stdout)[0]
    with pooled.serving("--no-worker") as server, httpx.Client(base_url=server.url, timeout=60) as organizer:
        organizer.get(link, follow_redirects=True)
        with ThreadPoolExecutor(4) as threads:
            answers = list(threads.map(organizer.get, ["/c/c/leaderboard/", "/c/c/duplex/items/"] * 20))
    assert {(answer.status_code, "Attentive" in answer.text) for answer in answers} == {(200, True)}
    pooled.run("backup", "--out", folder / "backup.zip")
    pooled.run("release", "c", "--out", folder / "release.zip", "--accept-unscored", "There is no judge.")
    pooled.run("verify", folder / "release.zip")

    threshold = "from django.db import connection as c; c.ensure_connection(); print(c.connection.prepare_threshold)"
    direct = Installation(folder / "home", {"DATABASE_URL": postgres.url})
    assert [each.manage("shell", "-v0", "-c", threshold).strip() for each in (pooled, direct)] == ["None", "1"]


def test_audio_on_s3_is_measured_backed_up_and_restored(stack, track2_corpus, tmp_path):
    if not find_program("weed"):
        pytest.skip("SeaweedFS (weed) is not on the PATH")
    s3 = stack.enter_context(SeaweedS3(tmp_path / "s3"))
    keys = {name.lower(): s3.variables[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
    client = boto3.client("s3", endpoint_url=s3.variables["HUMDIAL_S3_ENDPOINT"], region_name="us-east-1", **keys)
    client.create_bucket(Bucket="humdial")
    on_s3 = Installation(tmp_path / "on-s3", {**s3.variables, "HUMDIAL_S3_BUCKET": "humdial"})
    on_s3.run("create", "c", "--protocol", "humdial-track2")
    on_s3.run("import", "testset", "c", track2_corpus / "testset")
    on_s3.run("import", "submission", "c", track2_corpus / "submissions/Attentive", "--team", "Attentive")
    on_s3.run("run", "c")
    assert "S3 bucket humdial" in on_s3.run("doctor").stdout
    stored = client.list_objects_v2(Bucket="humdial", Prefix="audio/")["KeyCount"]
    assert (stored, (on_s3.home / "store").exists()) == (72, False)

    on_disk = Installation(tmp_path / "on-disk")
    on_s3.run("backup", "--out", tmp_path / "backup.zip")
    on_disk.run("restore", tmp_path / "backup.zip")
    on_disk.run("export", "c", "--out", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["leaderboard"][0]["interruption"] == 100
    assert len(list(on_disk.home.glob("store/audio/*/*"))) == stored
