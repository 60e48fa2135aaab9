"""Pages keep ratings in memory. Whatever happens between two visits, they must show what a fresh reading would."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from random import Random

import pytest
from django.db import connection, transaction
from django.utils import timezone

from annotation.domain.kept_rows import BLOCK, read_in_parts
from annotation.domain.monitoring.check_results import mark_checks
from annotation.domain.monitoring.groups import real_scores
from annotation.domain.monitoring.hours import effort_in_study, measure_effort
from annotation.domain.panel.clips import exclude_clip, restore_clip
from annotation.domain.panel.raters import exclude_rater, restore_rater
from annotation.domain.studies import official_study, study_dimensions
from annotation.models import Assignment, Rater, Rating
from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge
from challenge.domain.challenges import replace_protocol
from challenge.domain.departures import disqualify_team, reinstate_team, withdraw_team
from judging.domain.verdicts import overrule
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Verdict
from scoring.domain.errata.withdrawals import restore_items, withdraw_items
from scoring.domain.evidence import compute_results
from scoring.domain.exclusion_preview import preview_change
from scoring.domain.results_cache import current_results

pytestmark = pytest.mark.postgresql


class History:
    """Rows get ids in no order, as they may commit on PostgreSQL, and over ever more blocks."""

    def __init__(self, seed):
        self.random, self.challenge = Random(seed), build_challenge(2)
        self.challenge.teams.filter(name__gt="Team 3").delete()
        add_verdicts(self.challenge)
        add_ratings(self.challenge, panel=3, per_clip=2, seed=seed)
        self.study = official_study(self.challenge)
        self.first_id = 1 + max(model.objects.latest("pk").pk for model in (Rating, Assignment))
        self.ids, self.reach = set(), BLOCK

    def new_id(self):
        self.reach += BLOCK // 8
        while (key := self.first_id + self.random.randrange(self.reach)) in self.ids:
            pass
        self.ids.add(key)
        return key

    def any(self, rows):
        return self.random.choice(list(rows.order_by("pk")))

    def rate(self):
        for _ in range(4):
            clip = self.any(self.study.clips.all())
            rater = self.any(self.challenge.raters.filter(language=clip.language))
            heard = set(clip.assignments.filter(rater=rater).values_list("kind", flat=True))
            if kind := next((each for each in ("real", "repeat") if each not in heard), None):
                row = {"study": self.study, "clip": clip, "rater": rater, "kind": kind}
                row["rated_at"] = timezone.now() - timedelta(minutes=self.random.randrange(99))
                times = {"spent_seconds": self.random.randrange(9), "listened_seconds": self.random.randrange(9)}
                done = Assignment.objects.create(pk=self.new_id(), state="done", **row, **times)
                for key in clip.dimensions:
                    score = self.random.randint(1, 5)
                    done.ratings.create(pk=self.new_id(), dimension=key, score=score, **row)

    def correct(self):
        rating = self.any(self.study.ratings.filter(current=True))
        Rating.objects.filter(pk=rating.pk).update(current=False)
        Assignment.objects.filter(pk=rating.assignment_id).update(spent_seconds=self.random.randrange(99))
        rating.pk, rating.score = self.new_id(), rating.score % 5 + 1
        rating.save(force_insert=True)

    def delete(self):
        self.any(self.study.assignments.all()).delete()

    def decide_on_a_rater(self):
        rater = self.any(self.challenge.raters.all())
        (restore_rater if rater.state == "excluded" else exclude_rater)(rater, "A reason.", by=None)

    def decide_on_a_clip(self):
        clip = self.any(self.study.clips.exclude(state="retired"))
        (restore_clip if clip.state == "excluded" else exclude_clip)(clip, "A reason.", by=None)

    def decide_on_an_item(self):
        item = self.any(self.challenge.items.filter(task="task3", key="00000"))
        (restore_items if item.left_out else withdraw_items)(self.challenge, [item], reason="A reason.")

    def decide_on_a_team(self):
        team = self.challenge.teams.get(name="Team 2")
        (reinstate_team if team.is_out else self.random.choice([withdraw_team, disqualify_team]))(team, "A reason.")

    def decide_on_a_verdict(self):
        if ruling := Verdict.objects.filter(judge=None, withdrawal=None).first():
            withdraw_verdict(ruling, reason="A reason.", author=None)
        else:
            replies = self.challenge.teams.get(name="Team 1").responses.filter(current=True, item__task="task1")
            overrule(self.any(replies), {"task1_d1": 1, "task1_d2": 5}, reason="A reason.", author=None)

    def change_the_protocol(self):
        source = self.challenge.protocol_source
        replace_protocol(self.challenge, source.replace("weight = 0.25", "weight = 0.3", 1).replace("0.1\n", "0.05\n"))

    def roll_back(self):
        with transaction.atomic():
            self.correct()
            self.check()
            transaction.set_rollback(True)

    def check(self):
        study = self.study
        assert current_results(self.challenge).results == compute_results(self.challenge)
        assert effort_in_study(study) == measure_effort(study.assignments.all())
        rater = self.any(self.challenge.raters.all())
        assert mark_checks(study).get(rater.pk) == mark_checks(study, rater).get(rater.pk)
        dimensions = study_dimensions(study)
        for dimension, (scores, (_, raters, clips)) in zip(dimensions, real_scores(study, dimensions), strict=True):
            stored = study.ratings.filter(kind="real", current=True, dimension=dimension.key)
            assert sorted(zip(scores, raters, clips, strict=True)) == sorted(
                stored.values_list("score", "rater", "clip")
            )


def test_kept_ratings_give_what_a_fresh_reading_does_after_any_history(db):
    history = History(1)
    decisions = [
        history.decide_on_a_rater,
        history.decide_on_a_clip,
        history.decide_on_an_item,
        history.decide_on_a_team,
        history.decide_on_a_verdict,
    ]
    steps = [*[history.rate] * 4, *[history.correct, *decisions] * 2]
    steps += [history.delete, history.roll_back, history.change_the_protocol]
    history.random.shuffle(steps)
    for step in steps:
        step()
        history.check()


def test_the_preview_foretells_the_leaderboard_both_ways(db):
    history = History(3)
    exclude_rater(history.challenge.raters.last(), "Is out throughout.", by=None)
    for decide in (exclude_rater, restore_rater):
        rater = history.challenge.raters.first()
        preview, before = preview_change(rater), compute_results(history.challenge)
        decide(rater, "A reason.", by=None)
        after = compute_results(history.challenge)
        foretold = {team.team: (team.changes[0].before, team.changes[0].after) for team in preview.teams}
        assert foretold == {
            team: tuple(each.figure(team, "final").value for each in (before, after)) for team in foretold
        }
        assert len(foretold) == 3 and before.standings != after.standings


def test_only_the_parts_that_have_changed_are_read_again(db):
    history, sizes = History(4), []
    rating = Rating.objects.earliest("pk")

    def add(key):
        Rating.objects.filter(pk=rating.pk).update(current=False)
        rating.pk = history.first_id + key
        rating.save(force_insert=True)

    def visit():
        sizes.clear()
        read_in_parts(history.study, Rating, "counted", lambda rows: sizes.append(rows.count()))
        return sizes

    old = Rating.objects.count()
    add(5 * BLOCK)
    assert visit() == [old, 1]
    assert visit() == []
    add(5 * BLOCK + 1)
    assert sum(visit()) == 2


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.optin
def test_a_rating_that_commits_after_a_later_one_is_seen(transactional_db):
    history = History(5)
    early, late = history.study.clips.filter(language="en")[:2]
    rater = Rater.objects.create(challenge=history.challenge, name="New", language="en")

    def rate(clip, key):
        row = {"study": history.study, "clip": clip, "rater": rater}
        Assignment.objects.create(pk=key, state="done", **row).ratings.create(
            pk=key, dimension="task3_d2", score=1, **row
        )

    def overtake():
        rate(late, history.first_id + 5 * BLOCK)
        history.check()
        connection.close()

    with transaction.atomic(), ThreadPoolExecutor(1) as thread:
        rate(early, history.first_id)
        thread.submit(overtake).result()
    history.check()
