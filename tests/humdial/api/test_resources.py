import io
import json
import zipfile
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from tests.fixtures.scored import score_everything

BASE = "/api/v1/challenges/track-i/"


def test_a_team_resumes_an_upload_and_is_held_to_the_deadline_and_the_attempts(
    api, api_of, member, track1, track1_corpus
):
    deadline = (timezone.now() - timedelta(days=1)).isoformat()
    assert api.patch(BASE, {"deadline": deadline, "max_attempts": 1}, format="json").status_code == 200
    team = api_of(member(track1, "team", team=add_team(track1, "Newcomer")))
    package = (track1_corpus / "submissions/Cinder.zip").read_bytes()
    beginning = {"name": "ours.zip", "size": len(package), "fingerprint": "abc"}
    upload = team.post(BASE + "uploads/", beginning).json()["id"]

    def send(start, end):
        piece = package[start:end]
        return team.patch(
            f"{BASE}uploads/{upload}/",
            piece,
            content_type="application/octet-stream",
            headers={"Upload-Offset": str(start)},
        )

    assert (send(0, 1000).status_code, send(0, 1000).status_code) == (200, 409)
    assert team.post(BASE + "submissions/", {"upload": upload}).status_code == 400
    send(team.post(BASE + "uploads/", beginning).json()["received"], None)
    assert team.post(BASE + "submissions/", {"upload": upload, "transcripts": True}).status_code == 403
    assert team.post(BASE + "submissions/", {"upload": upload}).status_code == 202
    run_due_jobs()
    (own,) = team.get(BASE + "submissions/").json()["results"]
    assert (own["state"], own["late"], own["counts"], len(own["problems"])) == ("accepted", True, True, 6)
    again = team.post(BASE + "submissions/", {"file": SimpleUploadedFile("again.zip", package)})
    assert "all of its attempts" in again.json()["error"]["message"]

    url = f"{BASE}submissions/{own['id']}/"
    assert team.post(url + "description/", {"file": SimpleUploadedFile("d.pdf", b"%PDF-1.4")}).status_code == 204
    assert api.get(url + "description/").getvalue() == b"%PDF-1.4"
    assert api.post(url + "on-time/", {"reason": "Our server was down."}).json()["late"] is False


def test_a_team_gets_the_inputs_and_its_own_scores_once_released(api_of, member, track1):
    team = api_of(member(track1, "team", team=track1.teams.get(name="Basalt")))
    assert team.get(BASE + "inputs/").status_code == 202
    run_due_jobs()
    assert len(zipfile.ZipFile(io.BytesIO(team.get(BASE + "inputs/").getvalue())).namelist()) == 60
    release = freeze_release(score_everything(track1))
    assert team.get(BASE + "scores/").status_code == 404
    publish_release(release, "teams")
    scores = team.get(BASE + "scores/")
    assert (scores.json()["final"], "Aurora" in scores.text) == (3.0, False)
    assert team.get(f"{BASE}submissions/{track1.teams.get(name='Aurora').submission_id}/").status_code == 404


def test_a_rater_is_invited_paused_excluded_and_restored(api, client):
    invited = api.post(BASE + "raters/", {"name": "Ann", "language": "en"}).json()
    assert client.get(invited["link"]).url.endswith("/rate/")
    url = f"{BASE}raters/{invited['id']}/"
    assert api.patch(url, {"state": "excluded"}).status_code == 400
    for state in ("paused", "excluded", "paused", "active"):
        assert api.patch(url, {"state": state, "reason": "A test."}).json()["state"] == state
    assert api.delete(url + "link/").status_code == 204
    assert client.get(invited["link"]).status_code != 302


def test_studies_agreement_and_calibration(api, track1):
    score_everything(track1)
    (study,) = api.get(BASE + "studies/").json()["results"]
    changed = api.patch(f"{BASE}studies/{study['id']}/", {"state": "open", "gold_percent": 7}, format="json").json()
    assert (changed["state"], changed["gold_percent"]) == ("open", 7)
    groups = api.get(BASE + "agreement/").json()["groups"]
    assert {(group["language"], group["ratings"], group["exact"]) for group in groups} == {("zh", 24, 0), ("en", 27, 0)}

    audit = api.post(BASE + "studies/", {"dimensions": ["task3_d1"]}, format="json").json()
    rows = "".join(f"Ann,Aurora,task3_3_en_0001_000{number},en,task3_d1,3\n" for number in (1, 2, 3))
    table = SimpleUploadedFile("audit.csv", f"rater,system,item,language,dimension,score\n{rows}".encode())
    job = api.post(BASE + "ratings/", {"file": table, "study": audit["id"]}).json()["id"]
    run_due_jobs()
    assert api.get(f"{BASE}jobs/{job}/").json()["result"]["column_notes"][0].startswith("Columns of audit.csv")
    assert api.get(BASE + "ratings/", {"study": audit["id"]}).json()["count"] == 3
    (group,) = (group for group in api.get(BASE + "calibration/").json()["groups"] if group["clips"])
    assert (group["dimension"], group["bias"]) == ("task3_d1", 2)


def test_verdicts_are_imported_and_listed(api, track1):
    team = track1.teams.get(name="Aurora").pk
    line = json.dumps({"dialogue_id": "task3_3_en_0001_0001", "scores": {"textual_empathy_insight": 4}})
    imported = api.post(BASE + "verdicts/", {"team": team, "file": SimpleUploadedFile("v.jsonl", line.encode())})
    assert imported.json()["added"] == 1
    assert [row["scores"] for row in api.get(BASE + "verdicts/", {"team": team}).json()["results"]] == [{"task3_d1": 4}]


def test_a_judge_s_key_is_never_shown_and_never_follows_it_to_another_host(api, api_of, administrator):
    site = api_of(administrator)
    fields = {"name": "Local", "url": "http://127.0.0.1:9/v1", "model": "m", "key": "sk-secret"}
    judge = site.post("/api/v1/judges/", fields, format="json").json()
    assert site.patch(f"/api/v1/judges/{judge['id']}/", {"url": "http://127.0.0.2:9/v1"}).status_code == 400
    assert api.post(BASE + "appointments/", {"judge": judge["id"]}, format="json").status_code == 204
    listed = api.get(BASE + "appointments/")
    assert listed.json()[0]["official_tasks"] == ["task1", "task2", "task3"]
    assert "sk-secret" not in listed.text + site.get("/api/v1/judges/").text
    run = api.post(BASE + "runs/").json()
    assert api.patch(f"{BASE}runs/{run['id']}/", {"state": "paused"}).json()["state"] == "paused"


def test_an_organizer_rules_on_language_and_overrules_the_judge(api, track1):
    reply = track1.teams.get(name="Cinder").responses.get(item__key="task3_3_zh_0001_0001")
    url = f"{BASE}responses/{reply.pk}/"
    assert api.post(url + "language/", {"wrong": False, "reason": "Asked for."}, format="json").json()["faults"] == []
    for score, status in ((9, 400), ([4], 400), (4, 201)):
        body = {"scores": {"task3_d1": score}, "reason": "Listened."}
        assert api.post(url + "overrule/", body, format="json").status_code == status
