import json

import pytest

from annotation.models import Exclusion, Rater, Rating
from challenge.common.problems import InputError, Message
from challenge.domain.challenges import replace_protocol
from challenge.domain.teams import set_team_status
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Response
from judging.domain.verdicts import overrule
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Verdict
from scoring.domain.evidence import compute_results
from scoring.domain.exports.text_tables import to_latex
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.pseudonyms import Pseudonyms
from scoring.domain.releases.publication import publish_release
from scoring.domain.releases.stored import release_changes, release_record, release_results, verify_release
from tests.fixtures.releases import files_of
from tests.fixtures.scored import RATERS, judge_everything, score_everything


def exclude(challenge, name, reason):
    Exclusion.objects.create(challenge=challenge, rater=challenge.raters.get(name=name), reason=reason)
    challenge.raters.filter(name=name).update(state=Rater.State.EXCLUDED)


def test_an_archive_holds_all_evidence_and_no_raters_name(scored):
    exclude(scored, "Rosa Thorn", "rosa thorn and 王芳 shared a login")
    release = freeze_release(scored, note="Without Rosa Thorn")
    files = files_of(release)

    assert [name for names in RATERS.values() for name in names if name.lower() in str(files).lower()] == []
    (exclusion,) = json.loads(files["exclusions.json"])
    rosa, fang = (f"rater-{scored.raters.get(name=name).pk:03}" for name in ("Rosa Thorn", "王芳"))
    assert (exclusion["rater"], exclusion["reason"]) == (rosa, f"{rosa} and {fang} shared a login")
    ratings = [json.loads(line) for line in files["evidence/ratings.jsonl"].splitlines()]
    assert len(ratings) == scored.studies.get().ratings.count()
    assert {rating["rater"] for rating in ratings if rating["excluded"]} == {rosa}
    assert files["protocol.toml"] == scored.protocol_source
    assert set(json.loads(files["prompts.json"])["text"]) == {"task1", "task2", "task3"}
    assert json.loads(files["models.json"])["judges"][0]["judge"] == "Simulated judge"
    assert Response.objects.exclude(audio={}).first().audio["reply"]["sha256"] in files["evidence/responses.jsonl"]
    assert release.signature.startswith("humdial-release:1|protocol:humdial-track1|data:simulated|teams:3|items:18|")
    assert release_results(release).standings == compute_results(scored).standings
    assert verify_release(release).intact


def test_an_archive_holds_no_file_name_no_judges_address_and_no_rater_named_in_an_overruling(scored):
    Rating.objects.update(reason="sheet_rosathorn.xlsx")
    failure = Message("Cannot reach the judge at %(host)s.", host="gpu7.lab.example")
    Verdict.objects.filter(pk=Verdict.objects.first().pk).update(problem=failure.to_json())
    reply = Response.objects.filter(item__task="task1").first()
    overruling = overrule(reply, {"task1_d1": 1}, reason="As Peter Quill pointed out", author=None)
    withdraw_verdict(overruling, reason="Peter Quill misread it", author=None)
    everything = str(files_of(freeze_release(scored)))
    assert [secret for secret in ("rosathorn", "gpu7", "Peter Quill") if secret in everything] == []
    assert "pointed out" in everything


def test_a_rater_who_leaves_changes_no_pseudonym_and_one_called_by_a_number_garbles_no_note(track1):
    unused = Rater.objects.create(challenge=track1, name="2", language="en")
    first = freeze_release(score_everything(track1), note="Round 2")
    unused.delete()
    assert (first.note, freeze_release(track1)) == ("Round 2", first)


def test_a_name_that_changes_when_folded_is_masked_in_either_spelling(track1):
    rater = Rater.objects.create(challenge=track1, name="Jana Weiß", language="en")
    assert Pseudonyms(track1).mask("Jana Weiß, JANA WEISS") == f"rater-{rater.pk:03}, rater-{rater.pk:03}"


def test_track_two_is_frozen_with_its_warnings(track2, client):
    start_run(track2)
    run_due_jobs()
    release = freeze_release(track2, accept_unscored="No judge yet")
    publish_release(release)

    assert verify_release(release).intact
    assert release_results(release).standings == compute_results(track2).standings
    assert "an estimate" in client.get(f"/public/{track2.slug}/").text
    assert "an estimate" in to_latex(release_record(release))


def test_unscored_items_stop_a_release_unless_that_is_accepted_on_the_record(track1, member):
    judge_everything(track1)
    with pytest.raises(InputError, match=r"Scores still outstanding: \d+, in task3_d2 \(.."):
        freeze_release(track1, accept_unscored=" ")
    assert not track1.releases.exists()

    organizer = member(track1)
    release = freeze_release(track1, accept_unscored="The panel starts next week", by=organizer)
    entry = track1.log.get(action="release.accepted")
    assert (entry.actor, entry.reason) == (organizer, "The panel starts next week")
    about = json.loads(files_of(release)["release.json"])
    assert (about["accepted_because"], about["unscored"]) == ("The panel starts next week", release.unscored)
    assert release.unscored > 0


def test_the_signature_depends_on_the_content_alone(scored, member):
    first = freeze_release(scored)
    assert freeze_release(scored, note="Again") == first

    first.delete()
    for verdict in Verdict.objects.all():  # as a copy to PostgreSQL may reorder keys and cut times short
        scores, time = dict(reversed(verdict.scores.items())), verdict.created_at.replace(microsecond=0)
        Verdict.objects.filter(pk=verdict.pk).update(scores=scores, created_at=time)
    assert freeze_release(scored, note="Elsewhere", by=member(scored)).signature == first.signature

    Verdict.objects.filter(pk=verdict.pk).update(comment="Reworded")
    assert freeze_release(scored).signature != first.signature


def test_a_later_release_says_what_changed_and_why_and_the_earlier_one_stays(scored):
    first = freeze_release(scored)
    exclude(scored, "Rosa Thorn", "Too generous")
    reply = Response.objects.filter(team__name="Aurora", item__task="task1").first()
    overrule(reply, {"task1_d1": 1}, reason="Misread", author=None)
    set_team_status(scored.teams.get(name="Cinder"), "unranked")
    replace_protocol(scored, scored.protocol_source + "\n# corrected\n")
    scored.refresh_from_db()
    changes = release_changes(first, freeze_release(scored))

    assert list(map(str, changes.causes)) == ["The protocol changed."]
    aurora, _, cinder = changes.teams
    assert list(map(str, aurora.causes)) == ["Ratings excluded: 6.", "Verdicts overruled by a person: 1."]
    # Half a point less in one language on half the weight, and 4 less on one of 18 scores with a weight of 0.2.
    assert (aurora.moves[0].before, aurora.moves[0].after) == (4.5, round(4.5 - 0.5 / 2 / 2 - 4 / 18 * 0.2, 2))
    assert (cinder.before.rank, cinder.after.rank) == (3, None)
    assert "Its status changed." in map(str, cinder.causes)
    assert release_record(first).results.standings[0].final == 4.5
