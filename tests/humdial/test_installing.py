"""The product as users get it: installed outside the checkout, and started for the first time."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
import yaml

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import ROOT, Installation, free_port, kill_tree, wait_for

ENTRANCE = re.compile(r"Open (http\S+) to watch")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the wheel's contents, to stand before the checkout on the path."""
    target = tmp_path_factory.mktemp("site-packages")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, ROOT], check=True, capture_output=True)
    return target


def test_the_first_start_of_a_wheel_serves_styles_chinese_and_a_link_that_works_once(installed, tmp_path):
    installation = Installation(tmp_path / "home", {"PYTHONPATH": str(installed)})
    with installation.serving() as server, httpx.Client(base_url=server.url, follow_redirects=True) as client:
        assert not (installed / "templates").exists()
        assert "登录" in client.get("/", headers={"Accept-Language": "zh-CN"}).text
        link = re.search(r"http\S+/welcome/\S+", server.output)[0]
        page = client.get(link).text
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert {client.get(asset).status_code for asset in assets} == {200}
        fields = {
            "name": "Ada",
            "username": "ada",
            "new_password": "correct horse battery",
            "repeated_password": "correct horse battery",
        }
        assert (
            "New challenge"
            in client.post(link, data={**fields, "csrfmiddlewaretoken": client.cookies["csrftoken"]}).text
        )
        assert "new_password" not in httpx.get(link, follow_redirects=True).text

        wait_for(lambda: all(client.get("/health/ready/").json()["workers"].values()))
        (worker,) = psutil.Process(server.process.pid).children()
        server.process.kill()
        wait_for(
            lambda: not worker.is_running() or worker.status() == "zombie", what="the worker to end with its parent"
        )


def interrupt_the_first_start(installation):
    """Kills the demo once its first sample has audio, after looking at what it shows meanwhile."""
    server = installation.start("demo", "--port", 0)
    try:
        entrance = wait_for(lambda: ENTRANCE.search(server.output))[1]
        with httpx.Client(base_url=entrance.partition("/?")[0], timeout=60) as client:
            assert "this page signs you in" in client.get(entrance).raise_for_status().text
            assert "正在生成示例" in client.get("/", headers={"Accept-Language": "zh-CN"}).raise_for_status().text
            wait_for((installation.home / "store" / "audio").exists)
            for path in ("/c/track-i-sample/", "/api/v1/challenges/", "/health/"):
                answer = client.get(path)
                assert (answer.status_code, "Building the samples" in answer.text) == (503, True)
    finally:
        kill_tree(server.process)
    assert not re.search("Serving at|/enter/|ERROR", server.output)


def test_the_demo_of_a_wheel_has_a_link_for_each_role_a_careless_rater_and_a_doubtful_judge(installed, tmp_path):
    installation = Installation(tmp_path / "home", {"PYTHONPATH": str(installed)})
    interrupt_the_first_start(installation)
    with installation.serving(command="demo") as server:
        entrance = ENTRANCE.search(server.output)[1]
        assert httpx.get(server.url, headers={"HX-Trigger": "demo-progress"}).headers["HX-Refresh"] == "true"
        assert "Track II sample" not in httpx.get(entrance + "x", follow_redirects=True).text
        assert "Track II sample" in httpx.get(entrance, follow_redirects=True).text
        links = dict(re.findall(r"  (.+):\n    (http\S+)", server.output))
        pages = {
            title: httpx.get(link, follow_redirects=True, timeout=60).raise_for_status().text
            for title, link in links.items()
        }
        with httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as organizer:
            organizer.get(links["Organizer"])
            dashboard, audit = (organizer.get(f"/c/track-i-sample/{page}/").text for page in ("studies", "audit"))
    assert re.findall(r"Look at ((?:Simulated rater|模拟评分员) \d)", dashboard) == ["Simulated rater 4"]
    assert "favours Dune" in audit
    assert "Track II sample" in pages["Organizer"]
    assert 'lang="zh-Hans"' in pages["Rater, Chinese (评分员)"]
    assert "Aurora" in pages["Public leaderboard"]
    assert "simulated" in pages["Public leaderboard"].lower()
    assert "TeleAI" in pages["Published 2026 results"]


def test_behind_https_the_deployment_check_is_clean(tmp_path):
    installation = Installation(tmp_path, {"HUMDIAL_URL": "https://eval.example.org"})
    assert "no issues" in installation.manage("check", "--deploy", "--fail-level", "WARNING")


def test_the_migrations_match_the_models(tmp_path):
    assert "No changes" in Installation(tmp_path).manage("makemigrations", "--check", "--dry-run")


def test_first_starts_at_the_same_moment_all_succeed(new_installation):
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: new_installation.run("create", name, "--protocol", "naturalness"), "abc"))
    assert new_installation.manage("shell", "-v0", "-c", "print(Challenge.objects.count())").strip() == "3"


def test_s3_can_be_addressed_and_signed_as_alibaba_oss_wants(tmp_path):
    variables = {
        "HUMDIAL_S3_BUCKET": "audio",
        "HUMDIAL_S3_ENDPOINT": "https://oss.example.org",
        "HUMDIAL_S3_ADDRESSING_STYLE": "virtual",
        "HUMDIAL_S3_SIGNATURE_VERSION": "s3",
        "AWS_ACCESS_KEY_ID": "humdial",
        "AWS_SECRET_ACCESS_KEY": "for-tests-only",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    sign = "from django.core.files.storage import default_storage as store; print(store.url('x'))"  # sends nothing
    address = Installation(tmp_path, variables).manage("shell", "-v0", "-c", sign)
    assert address.startswith("https://audio.oss.example.org/x?AWSAccessKeyId=humdial&Signature=")


def test_the_health_check_of_compose_passes_a_proxy_by(tmp_path):
    web = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["web"]
    assert web["environment"]["HUMDIAL_URL"] == "${HUMDIAL_URL:-http://127.0.0.1:8000}"
    assert web["extra_hosts"] == ["host.docker.internal:host-gateway"]
    dead_proxy = {"HTTP_PROXY": f"http://127.0.0.1:{free_port()}"}
    with Installation(tmp_path).serving("--no-worker") as server:
        check = [sys.executable, "-c", web["healthcheck"]["test"][-1].replace("http://127.0.0.1:8000", server.url)]
        assert subprocess.run(check, env=dead_proxy).returncode == 0
    assert subprocess.run(check, env=dead_proxy, capture_output=True).returncode == 1


def test_doctor_names_what_fails(tmp_path):
    with StandInJudge(key="right") as judge:
        result = Installation(tmp_path, {**judge.environment, "HUMDIAL_JUDGE_KEY": "sk-wrong"}).run(
            "doctor", check=False
        )
    states = {line[8:23].strip(): line.split()[0] for line in result.stdout.splitlines()}
    assert states.items() >= {"database": "ok", "broker": "ok", "speech detector": "ok", "judge": "failed"}.items()
    assert (result.returncode, "sk-wrong" in result.stdout + result.stderr) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["export", "nowhere", "--out", "x.json"], {}, "There is no challenge named “nowhere”"),
        (["create", "x", "--protocol", "nope"], {}, "neither a TOML file nor a built-in protocol"),
        (["worker"], {"HUMDIAL_JUDGE_THREADS": "many"}, "HUMDIAL_JUDGE_THREADS must be a whole number"),
        (
            ["serve"],
            {"HUMDIAL_URL": "https://example.org/humdial"},
            "HUMDIAL_URL must be a scheme and a host with no path",
        ),
        (["serve"], {"HUMDIAL_URL": "example.org"}, "HUMDIAL_URL must be a scheme and a host"),
    ],
)
def test_a_mistake_gets_one_message_and_no_traceback(tmp_path, arguments, variables, cause):
    result = Installation(tmp_path, variables).run(*arguments, check=False)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr
