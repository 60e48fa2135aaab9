"""Whatever organizers do, in whatever order, the leaderboard is the ledger's and every release verifies."""

import csv
import itertools
import shutil

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.panel.clips import exclude_clip, restore_clip
from annotation.domain.panel.raters import exclude_rater, restore_rater
from annotation.domain.studies import official_study
from challenge.domain.edits import edit_team
from challenge.domain.imports import Source, queue_submission
from challenge.domain.teams import count_submission
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge, Team
from humdial.demo.challenges import import_corpus
from humdial.demo.corpus import build_track1
from judging.domain.judges import make_official, simulated_judge
from judging.domain.verdicts import overrule
from judging.domain.withdrawals import standing_overrulings, withdraw_verdict
from scoring.aggregators.results import FINAL
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_results, verify_release
from scoring.domain.releases.verification import verify_archive
from scoring.domain.results_cache import current_results, forget_results
from tests.fixtures.scored import record_verdict
from tests.journeys.ledger import JUDGED, RATED, Ledger

TEAMS = ("Aurora", "Basalt")
teams, raters = st.sampled_from(TEAMS), st.sampled_from("AB")
chance = st.randoms(use_true_random=True)


@pytest.fixture
def corpus(tmp_path):
    """Each team has a second package, in which its replies to the first English dialogue of task 3 are reworded."""
    build_track1(tmp_path, 2, teams=TEAMS, zipped=False)
    for team in TEAMS:
        copy = shutil.copytree(tmp_path / "submissions" / team, tmp_path / "corrected" / team)
        file = copy / "HD-Track1/en/HD-Track1-T3.jsonl"
        first, *others = file.read_text().splitlines(keepends=True)
        file.write_text("".join([first.replace('"response_text": "', '"response_text": "Well. '), *others]))
    return tmp_path


@pytest.fixture(autouse=True)
def equal_archives_are_computed_once(monkeypatch):
    """Each step reads every stored archive again. What its bytes give is a pure function of them."""
    outcomes = {}

    def verify(path, *expected):
        key = (path.read_bytes(), *expected)
        if key not in outcomes:
            outcomes[key] = verify_archive(path, *expected)
        return outcomes[key]

    monkeypatch.setattr("scoring.domain.releases.stored.verify_archive", verify)


def table_of(results):
    finals = {standing.team: standing.figure(FINAL).value for standing in results.standings}
    return {
        standing.team: (finals[standing.team] and round(finals[standing.team], 6), standing.rank, standing.unscored)
        for standing in results.standings
    }


class Organizers(RuleBasedStateMachine):
    def __init__(self, challenge, corpus):
        super().__init__()
        self.savepoint = transaction.savepoint()
        forget_results()  # row ids come round again after the rollback
        self.challenge, self.corpus = Challenge.objects.get(pk=challenge.pk), corpus
        self.team_ids = dict(challenge.teams.values_list("name", "pk"))
        items = sorted(challenge.items.values_list("language", "task", "key"))
        self.ledger = Ledger(items, reworded={next(item for item in items if item[:2] == ("en", "task3"))})
        self.ledger.names, self.ledger.wordings = {team: team for team in TEAMS}, dict.fromkeys(TEAMS, 0)
        self.rated_items = [item for item in items if item[1] == "task3"]
        self.files, self.releases, self.numbers = {}, [], itertools.count(1)
        self.judge = simulated_judge("Simulated judge")
        make_official(self.challenge, self.judge)

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def team(self, team):
        return Team.objects.get(pk=self.team_ids[team])

    def response(self, team, item):
        return self.team(team).responses.get(current=True, item__language=item[0], item__key=item[2])

    def import_file(self, team, rows, versions=()):
        with (path := self.corpus / "ratings.csv").open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["rater", "system", "item", "language", "dimension", "score"])
            for rater, (language, _, key), dimension, score in rows:
                table.writerow([f"{rater} {language}", self.ledger.names[team], key, language, dimension, score])
        import_ratings(official_study(self.challenge), path, versions=versions)

    def note_ratings(self, team, rows):
        for rater, item, dimension, score in rows:
            self.ledger.ratings[self.ledger.reply(team, item), dimension][rater, item[0]] = score

    @initialize(rng=chance)
    def score_nearly_everything(self, rng):
        for team in TEAMS:
            self.judge_again(team, rng)
            self.rate(team, "A", rng)

    @rule(team=teams, rng=chance)
    def judge_again(self, team, rng):
        for item in rng.sample(self.ledger.items, len(self.ledger.items) - 1):
            scores = {dimension: rng.choice([1, 3, 5]) for dimension in JUDGED[item[1]]}
            record_verdict(self.response(team, item), self.judge, scores)
            self.ledger.verdicts[self.ledger.reply(team, item)] = scores

    @rule(team=teams, rater=raters, rng=chance)
    def rate(self, team, rater, rng):
        items = rng.sample(self.rated_items, rng.choice([3, 4]))
        rows = [(rater, item, dimension, rng.randint(1, 5)) for item in items for dimension in RATED]
        self.import_file(team, rows, ["current"])
        self.note_ratings(team, rows)
        self.files[team, self.ledger.wordings[team], rater] = rows

    @precondition(lambda self: self.old_files())
    @rule(rng=chance)
    def import_the_file_of_another_version_again(self, rng):
        team, rows = rng.choice(self.old_files())
        self.import_file(team, rows)
        self.note_ratings(team, [row for row in rows if row[1] not in self.ledger.reworded])

    def old_files(self):
        return [
            (team, rows) for (team, wording, _), rows in self.files.items() if wording != self.ledger.wordings[team]
        ]

    @rule(team=teams)
    def import_the_other_package(self, team):
        wording = self.ledger.wordings[team] = 1 - self.ledger.wordings[team]
        queue_submission(self.team(team), Source(self.corpus / ("submissions", "corrected")[wording] / team))
        run_due_jobs()

    @rule(team=teams)
    def go_back_to_the_first_version(self, team):
        count_submission(self.team(team).submissions.get(version=1))
        self.ledger.wordings[team] = 0

    @rule(rng=chance)
    def exclude_or_restore_a_rater(self, rng):
        rater = rng.choice(list(self.challenge.raters.order_by("name")))
        known_as = rater.name[0], rater.language
        (restore_rater if known_as in self.ledger.excluded_raters else exclude_rater)(rater, "A reason", by=None)
        self.ledger.excluded_raters ^= {known_as}

    @rule(team=teams, rng=chance)
    def exclude_or_restore_a_clip(self, team, rng):
        item = rng.choice(self.rated_items[:2])
        reply = self.ledger.reply(team, item)
        clip = official_study(self.challenge).clips.get(response=self.response(team, item), kind="real")
        (restore_clip if reply in self.ledger.excluded_replies else exclude_clip)(clip, "A reason", by=None)
        self.ledger.excluded_replies ^= {reply}

    @rule(team=teams, rng=chance)
    def overrule_the_judge(self, team, rng):
        item, scores = rng.choice(self.rated_items[:2]), {"task3_d1": rng.choice([1, 3, 5])}
        reply = self.ledger.reply(team, item)
        overrule(self.response(team, item), scores, reason=f"Reason {next(self.numbers)}", author=None)
        if self.ledger.overrulings.get(reply, scores) != scores == self.ledger.verdicts.get(reply):
            del self.ledger.overrulings[reply]  # going back to the judge's score withdraws the overruling
        else:
            self.ledger.overrulings[reply] = scores

    @precondition(lambda self: self.overruled())
    @rule(rng=chance)
    def withdraw_an_overruling(self, rng):
        team, item, _ = reply = rng.choice(self.overruled())
        withdraw_verdict(standing_overrulings(self.response(team, item)).last(), reason="A reason", author=None)
        del self.ledger.overrulings[reply]

    def overruled(self):
        return [reply for reply in self.ledger.overrulings if reply == self.ledger.reply(*reply[:2])]

    @rule(team=teams)
    def rename(self, team):
        name = self.ledger.names[team] = f"星火（{next(self.numbers)}）"
        edit_team(self.team(team), name, [], "")

    @rule()
    def freeze(self):
        release = freeze_release(self.challenge, accept_unscored="Rating goes on.")
        self.releases.append((release, self.ledger.leaderboard()))

    @invariant()
    def the_leaderboard_is_the_ledgers(self):
        assert table_of(current_results(self.challenge).results) == self.ledger.leaderboard()

    @invariant()
    def every_release_verifies_and_is_what_was_frozen(self):
        for release, frozen in self.releases:
            release.refresh_from_db()
            assert verify_release(release).differences == []
            assert table_of(release_results(release)) == frozen


def test_any_history_gives_the_ledgers_leaderboard_and_releases_that_verify(db, corpus):
    challenge = import_corpus("Track I", "humdial-track1", corpus)
    histories = settings(max_examples=max(8, settings().max_examples // 25), stateful_step_count=30)
    run_state_machine_as_test(lambda: Organizers(challenge, corpus), settings=histories)
