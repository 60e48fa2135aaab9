import json
import shutil

import pytest
from django.urls import reverse

from annotation.domain.studies import mark_example_clip, official_study
from annotation.domain.trials.answers import active_trials, plan_of
from annotation.models import Rating
from challenge.common.problems import InputError
from challenge.domain.departures import disqualify_team
from challenge.domain.imports import queue_submission
from challenge.domain.imports.sources import Source
from challenge.domain.item_names import find_items
from challenge.domain.played_items import played_items
from challenge.domain.team_inputs import inputs_name
from challenge.jobs.execution import run_due_jobs
from challenge.models import Announcement, Erratum, Item
from challenge.models.log import name_item
from challenge.protocol.loader import read_protocol_source
from judging.models import Verdict
from scoring.domain.errata.changes import preview_errata
from scoring.domain.errata.corrections import correct_item
from scoring.domain.errata.withdrawals import restore_items, withdraw_items
from scoring.domain.evidence import compute_results
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_changes, verify_release
from scoring.domain.results_cache import current_results
from tests.fixtures.releases import files_of
from tests.fixtures.studies import make_challenge
from tests.fixtures.trials import make_comparison

KEY = "task3_3_en_0001_0001"


def test_a_withdrawn_item_leaves_the_next_release_which_says_so_and_undo_gives_the_earlier_figures(scored, humdial):
    before, first = compute_results(scored), freeze_release(scored)
    evidence = Rating.objects.count(), Verdict.objects.count()
    clip = official_study(scored).clips.filter(item__key=KEY).first()
    example = mark_example_clip(clip, {clip.dimensions[0]: 3})

    result = humdial("withdraw", scored.name, f"{KEY}_2.wav", "--reason", "The label was sad")

    assert result.exit_code == 0, result.output
    name = name_item(clip.item)
    assert name in {each.item for each in before.items}
    assert name not in {each.item for each in current_results(scored).results.items}
    example.refresh_from_db()
    assert example.state == "retired"
    assert Announcement.objects.filter(body=name).count() == 1
    second = freeze_release(scored)
    assert not verify_release(first).differences and not verify_release(second).differences
    files = files_of(second)
    assert [file for file, content in files.items() if file.endswith(".jsonl") and KEY in content] == []
    [erratum] = json.loads(files["evidence/challenge.json"])["errata"]
    assert (erratum["item"], erratum["reason"]) == (name, "The label was sad")
    assert f"Items withdrawn: {name}." in map(str, release_changes(first, second).causes)

    assert humdial("withdraw", scored.name, name, "--reason", "It was right", "--undo").exit_code == 0

    assert compute_results(scored) == before
    assert (Rating.objects.count(), Verdict.objects.count()) == evidence
    example.refresh_from_db()
    assert example.state == "active"


@pytest.mark.postgresql
def test_packages_handed_in_meanwhile_are_right_after_undo(track1, track1_corpus, tmp_path):
    items = find_items(track1, [KEY])
    kept = items[0].responses.get(team__name="Basalt")
    withdraw_items(track1, items, reason="Noise")
    for team, dropped in (("Aurora", KEY), ("Basalt", track1.items.first().key)):
        folder = shutil.copytree(next(track1_corpus.glob(f"**/{team}")), tmp_path / team)
        for file in folder.glob("**/*.jsonl"):
            file.write_text("".join(line for line in file.read_text().splitlines(True) if dropped not in line))
        queue_submission(track1.teams.get(name=team), Source(path=folder))
    run_due_jobs()
    assert [team.submission.version for team in track1.teams.all()] == [2, 2, 1]
    assert not items[0].responses.filter(current=True).exists()

    assert preview_errata(track1, lambda: restore_items(track1, items, reason="Fine")).missing_replies == 1
    restore_items(track1, items, reason="Fine")

    current = {each.team.name: each for each in items[0].responses.filter(current=True)}
    assert (current["Aurora"].faults, current["Basalt"], len(current)) == (["missing"], kept, 3)


def test_teams_are_told_the_blind_name_and_the_item_is_no_longer_played(measured):
    item, before, inputs = measured.items.get(task="ask"), compute_results(measured), inputs_name(measured)
    blind = item.secrets["blind"]["input"]
    for name in (blind, f"test/{blind[:-4]}_output.wav", item.secrets["blind"]["clean_input"], name_item(item)):
        assert find_items(measured, [name]) == [item]

    withdraw_items(measured, [item], reason="It is no question")

    told = Announcement.objects.get()
    assert told.body == blind[:-4] and "question" not in str(told.subject)
    assert "ask" not in {each.task for each in played_items(measured)}
    assert inputs_name(measured) != inputs
    assert compute_results(measured) != before
    assert "Items left out for every team: 1." in [str(note.message) for note in compute_results(measured).notes]
    assert not verify_release(freeze_release(measured, accept_unscored="A test")).differences
    restore_items(measured, [item], reason="It is one")
    assert compute_results(measured) == before


def test_a_shared_id_is_refused_with_its_candidates_and_nothing_is_half_done(imported, humdial):
    imported.items.filter(task__in=["ask", "deny"]).update(key="0007")
    pause = name_item(imported.items.get(task="pause"))

    result = humdial("withdraw", imported.name, pause, "0007", "--reason", "Noise")

    assert result.exit_code != 0 and "en/ask/0007, en/deny/0007" in result.output
    assert not Erratum.objects.exists()
    assert [each.task for each in find_items(imported, ["en_test_nondev/deny/0007.wav"])] == ["deny"]
    with pytest.raises(InputError, match="no item to score"):
        withdraw_items(imported, list(imported.items.all()), reason="All")


def test_the_trials_of_a_withdrawn_item_are_neither_wanted_nor_lost(db):
    study = make_comparison(teams=2, items=3)
    for team in study.challenge.teams.all():
        team.submission = team.submissions.create(state="accepted", version=1)
        team.submission.responses.set(team.responses.all())
        team.save()
    before, items = active_trials(study), [study.clips.first().item]
    withdraw_items(study.challenge, items, reason="Noise")
    assert (len(active_trials(study)), plan_of(study).lost_trials) == (2, 0)
    restore_items(study.challenge, items, reason="Fine")
    assert {each.item for each in active_trials(study)} == {each.item for each in before}


def test_the_single_replies_of_a_held_dialogue_go_and_return_with_it(db):
    challenge = make_challenge(read_protocol_source("multi-bench"))
    task = next(each for each in challenge.protocol.tasks if each.options.get("replies_of"))
    for key in ("a", "b"):
        shared = {"challenge": challenge, "language": "en", "content": {}}
        Item.objects.create(task=task.options["replies_of"], key=key, **shared)
        Item.objects.create(task=task.key, key=f"{key}#1", tags={"dialogue": key, "round": 1}, **shared)

    withdrawn = withdraw_items(challenge, find_items(challenge, ["a"]), reason="Unclear")

    assert [each.key for each in withdrawn] == ["a", "a#1"]
    with pytest.raises(InputError, match="dialogue that is withdrawn"):
        restore_items(challenge, withdrawn[1:], reason="Clear")
    assert len(restore_items(challenge, withdrawn[:1], reason="Clear")) == 2


def test_a_reply_that_no_longer_counts_opens_and_says_why(measured, response_of, member, client_of):
    withdrawn, corrected = (response_of("Attentive", task) for task in ("ask", "deny"))
    out, client = response_of("Stubborn", "pause"), client_of(member(measured))
    withdraw_items(measured, [withdrawn.item], reason="Noise")
    start = {"segments.2.start": corrected.item.content["event"][0] + 0.2}
    shelved = correct_item(corrected.item, start, reason="Early").shelves.get(response=corrected).copy
    disqualify_team(out.team, "Two accounts.")
    for reply, why in {withdrawn: "withdrew it", shelved: "before a change", out: "was disqualified"}.items():
        for route in ("duplex-timeline", "response-evidence"):
            page = client.get(reverse(route, args=[measured.slug, reply.pk])).text
            assert (why in page, "A later submission" in page) == (True, False)
