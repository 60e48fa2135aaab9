"""The event of 2026 as it really went, in a real browser: from registration to corrected, verified releases.

The teams, their systems, the transcriber, the judge and the raters are simulated. Each step's outcome is asserted.
"""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import click

from benchmarks.harness.chromium import DESKTOP
from benchmarks.harness.participant import Participant
from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.harness.stand_in_judge import material_of
from benchmarks.rehearsal import Rehearsal, rehearsing, timed
from humdial.demo.corpus import TRACK1_TEAMS, TRACK2_TEAMS, build_track1, build_track2
from humdial.demo.corpus.track1 import pack

DEV, EMOTION, DUPLEX = "Emotion dev", "Emotion", "Duplex"
COUNT = 2  # items of each language and task, so that one is left after a withdrawal
WITHDRAWN = {EMOTION: ["zh/task2/task2_3_zh_0001_0001", "en/task3/task3_3_en_0001_0002"], DUPLEX: ["en/ask/0001_0001"]}
CORRECTED, CORRECTION = "task1_3_en_0001_0001", "What I really said was that the train had left without me."
BEST_SCORE = 5
Export = dict[str, Any]


def rows_of(export: Export) -> dict[str, dict[str, Any]]:
    return {row["team"]: row for row in export["leaderboard"]}


def values_of(export: Export) -> dict[tuple[str, str, str], Any]:
    return {(each["team"], each["item"], each["dimension"]): each["value"] for each in export["items"]}


def changes(before: Export, after: Export) -> set[tuple[str, str, str]]:
    """The team, item and dimension of each value that came, went or moved."""
    return {key for key, _ in values_of(before).items() ^ values_of(after).items()}


@dataclass
class Event:
    stage: Rehearsal
    names: list[str]
    submitting: int
    bases: dict[str, str] = field(default_factory=dict)  # by challenge, the address of its pages
    members: dict[str, Participant] = field(default_factory=dict)  # by team, for those that submit

    def __post_init__(self) -> None:
        self.organizer, active = self.stage.organizer, self.names[: self.submitting]
        self.teams = {EMOTION: active[: math.ceil(len(active) * 2 / 3)], DUPLEX: active[len(active) * 2 // 5 :]}
        self.appellant, self.late, *_, self.disqualified = self.teams[EMOTION]

    def turn_to(self, challenge: str) -> None:
        self.organizer.base = self.bases[challenge]
        self.organizer.page.goto(self.organizer.base)

    def export(self, challenge: str) -> Export:
        self.turn_to(challenge)
        return dict(json.loads(self.organizer.export("json", self.stage.folder).read_bytes()))

    def package(self, challenge: str, team: str) -> Path:
        return self.stage.folder / challenge / "submissions" / f"{team}.zip"

    def build_corpora(self) -> None:
        folder = self.stage.folder
        for manners in (TRACK1_TEAMS, TRACK2_TEAMS):  # Each team behaves as one of the corpus's systems.
            manners.update(zip(self.names[: self.submitting], cycle(list[Any](manners.values()))))
        build_track1(folder / DEV, 1, teams=self.teams[EMOTION][:4], seed=2, distinct=True)
        build_track1(folder / EMOTION, COUNT, teams=self.teams[EMOTION], distinct=True)
        build_track2(folder / DUPLEX, COUNT, teams=self.teams[DUPLEX], transcripts=True)

    def answer_blind_inputs(self) -> None:
        """Teams know Track II's recordings only by blind names, so each output is matched by its input's bytes."""
        corpus = self.stage.folder / DUPLEX
        places = {path.read_bytes(): path.relative_to(corpus / "testset") for path in corpus.glob("testset/**/*.wav")}
        inputs = self.members[self.teams[DUPLEX][0]].download_inputs(self.bases[DUPLEX], corpus)
        with ZipFile(inputs) as archive:
            blind = {places[archive.read(name)]: Path(name).stem for name in archive.namelist() if ".wav" in name}
        self.blind_names = {f"{path.parts[1][:2]}/{path.parts[2]}/{path.stem}": name for path, name in blind.items()}
        for team in self.teams[DUPLEX]:
            with ZipFile(self.package(DUPLEX, team), "w") as outputs:
                for place, name in blind.items():
                    output = corpus / "submissions" / team / place.with_stem(f"{place.stem}_output")
                    outputs.write(output, f"{name}_output.wav")

    def set_up(self) -> None:
        organizer = self.organizer
        for name, track, number in ((EMOTION, EMOTION, 1), (DEV, EMOTION, 1), (DUPLEX, DUPLEX, 2)):
            organizer.create(name, f"humdial-track{number}")
            self.bases[name] = organizer.base
            organizer.import_testset(pack(self.stage.folder / name / "testset"))
            if name == EMOTION:
                self.public_page = organizer.make_event("Simulated HumDial", track, rules="One system for each team.")
            else:
                organizer.join_event(track)
        organizer.pin_anchors(fastest=0.624, baseline=2.531)  # those of 2026

    def register(self) -> None:
        visitor, idle = Participant(self.stage.new_page(DESKTOP)), cycle([[EMOTION], [DUPLEX], [EMOTION, DUPLEX]])
        entered = {}
        for name in self.names:
            entered[name] = [track for track, teams in self.teams.items() if name in teams] or next(idle)
            member = f"Leader of {name}, leader{name[-3:]}@example.org"
            visitor.register(self.public_page, name, member, entered[name])
        links = self.organizer.approve_registrations()
        assert set(links) == {f"Leader of {name}, {name}" for name in self.names}
        for challenge, track in ((DEV, EMOTION), (EMOTION, EMOTION), (DUPLEX, DUPLEX)):
            assert self.stored_teams(challenge) == {name for name in self.names if track in entered[name]}
        for name in self.names[: self.submitting]:  # One link serves each member in every track.
            self.members[name] = Participant(self.stage.new_page(DESKTOP))
            self.members[name].page.goto(links[f"Leader of {name}, {name}"])

    def stored_teams(self, challenge: str) -> set[str]:
        from challenge.models import Team

        return set(Team.objects.filter(challenge__name=challenge).values_list("name", flat=True))

    def dev_phase(self) -> None:
        self.turn_to(DEV)
        self.organizer.start_dev_phase(daily_uploads=2)
        base, (eager, open_, shy, other) = self.bases[DEV], self.teams[EMOTION][:4]
        for team, system in ((eager, other), (eager, eager), (open_, open_), (shy, shy)):
            self.members[team].hand_in(base, self.package(DEV, system))
        for team in (eager, open_):
            self.members[team].show_latest_upload(base)
        page = self.members[eager].page
        assert page.locator("main tbody th.team").count() == 2 and page.locator("main .chart").count()
        page.goto(f"{base}portal/")
        assert not page.locator("[name=package]").count(), "The day's quota is used up."
        page.goto(f"{base}live/")
        shown = page.inner_text("main")
        assert [team in shown for team in (eager, open_, shy)] == [True, True, False], shown

    def hand_in(self) -> None:
        self.answer_blind_inputs()
        for challenge, teams in self.teams.items():
            for team in teams:
                if (challenge, team) != (EMOTION, self.late):
                    self.members[team].hand_in(self.bases[challenge], self.package(challenge, team))
        self.turn_to(EMOTION)
        self.organizer.set_deadline(datetime.now(UTC) - timedelta(minutes=1))
        self.members[self.late].hand_in(self.bases[EMOTION], self.package(EMOTION, self.late))

    def score(self) -> None:
        for challenge in self.teams:
            self.turn_to(challenge)
            self.organizer.run()
        self.stage.simulate_panel(EMOTION)

    def release(self, disqualified: Collection[str] = ()) -> dict[str, Path]:
        """Publishes both tracks. Only the first has a late team, and only there is one `disqualified`."""
        archives = {}
        for challenge, teams in self.teams.items():
            export = self.export(challenge)
            rows, (out, late) = rows_of(export), (disqualified, [self.late]) if challenge == EMOTION else ((), [])
            assert export["complete"] and set(rows) == set(teams) - set(out), list(rows)
            assert [team for team, row in rows.items() if row["rank"] is None] == late
            assert all(rows[team]["status"] == "late" and rows[team]["final"] for team in late)
            assert all(team in json.dumps(export["notes"], ensure_ascii=False) for team in out), export["notes"]
            ranked = sorted((row["rank"], -row["final"]) for row in rows.values() if row["rank"])
            assert ranked[0][0] == 1 and ranked == sorted(ranked, key=lambda pair: pair[1]), ranked
            archives[challenge] = self.organizer.release(self.stage.folder)
        return archives

    def withdraw(self) -> None:
        asked = len(self.stage.judge.requests)
        for challenge, items in WITHDRAWN.items():
            before = self.export(challenge)
            self.organizer.withdraw_items(items, "The recording is cut off.")
            after = self.export(challenge)
            gone = {key for key in values_of(before) if key[1] in items}
            assert {item for _, item, _ in gone} == set(items) and not gone & values_of(after).keys()
            assert changes(before, after) == gone and after["complete"]
        assert len(self.stage.judge.requests) == asked
        told = self.announcements(self.appellant, EMOTION)
        assert all(item.split("/")[-1] in told for item in WITHDRAWN[EMOTION]), told
        told, (item,) = self.announcements(self.teams[DUPLEX][-1], DUPLEX), WITHDRAWN[DUPLEX]
        assert self.blind_names[item] in told and item.split("/")[-1] not in told, told

    def correct(self) -> None:
        before, asked = self.export(EMOTION), len(self.stage.judge.requests)
        self.organizer.correct_item(CORRECTED, {"turns.1.text": CORRECTION}, "It was transcribed wrongly.")
        assert not self.export(EMOTION)["complete"]
        self.organizer.run()
        after, requests = self.export(EMOTION), self.stage.judge.requests[asked:]
        # A reply that is penalised is never judged.
        judged = {each["team"] for each in after["items"] if each["item"].endswith(CORRECTED) and not each["fault"]}
        assert len(requests) == len(judged) > 0 and all(CORRECTION in material_of(each) for each in requests)
        assert {item for _, item, _ in changes(before, after)} == {f"en/task1/{CORRECTED}"} and after["complete"]
        assert CORRECTED in self.announcements(self.appellant, EMOTION)
        print(f"           The correction took {len(requests)} of {asked + len(requests)} judge calls.")

    def announcements(self, team: str, challenge: str) -> str:
        page = self.members[team].page
        page.goto(f"{self.bases[challenge]}portal/announcements/")
        return page.inner_text("main")

    def appeal(self) -> None:
        before = self.export(EMOTION)
        self.organizer.open_appeals(datetime.now(UTC) + timedelta(days=2))
        own = {key: value for key, value in values_of(before).items() if key[0] == self.appellant}
        worst = min((key for key in own if "/task1/" in key[1] and not key[1].endswith(CORRECTED)), key=own.__getitem__)
        _, item, dimension = worst
        member = self.members[self.appellant]
        member.appeal(self.bases[EMOTION], item.split("/")[-1], "The judge missed what our reply says.")
        self.organizer.overrule_appeal(1, {dimension: BEST_SCORE}, "You are right.")
        after = self.export(EMOTION)
        assert changes(before, after) == {worst} and values_of(after)[worst] == BEST_SCORE
        old, new = ({team: row["final"] for team, row in rows_of(each).items()} for each in (before, after))
        assert new.pop(self.appellant) > old.pop(self.appellant) and new == old
        member.page.reload()
        assert "You are right." in member.page.inner_text("main")

    def disqualify(self) -> None:
        self.turn_to(EMOTION)
        self.organizer.disqualify(self.disqualified, "Its replies were written by hand.")
        page = self.members[self.disqualified].page
        page.goto(f"{self.bases[EMOTION]}portal/")
        assert "written by hand" in page.inner_text("main") and not page.locator("[name=package]").count()

    def verify(self, first: dict[str, Path], second: dict[str, Path]) -> None:
        public = self.stage.new_page(DESKTOP)
        for challenge, base in self.bases.items():
            if challenge == DEV:
                continue
            served = self.organizer.page.request.get(f"{base}releases/1/archive.zip").body()
            assert served == first[challenge].read_bytes() != second[challenge].read_bytes()
            for archive in (first[challenge], second[challenge]):
                self.stage.installation.run("verify", archive)
            self.organizer.page.goto(f"{base}releases/2/")
            explained = self.organizer.page.inner_text("main")
            named = WITHDRAWN[challenge]
            named = [self.blind_names[item] if challenge == DUPLEX else item.split("/")[-1] for item in named]
            named += [CORRECTED, "written by hand"] if challenge == EMOTION else []
            assert [each for each in named if each not in explained] == [], explained
        public.goto(self.public_page)
        assert not any(name in public.inner_text("main") for name in self.names)


@click.command(help=__doc__)
@click.option("--language", type=click.Choice(["en", "zh"]), default="en")
@click.option("--teams", default=100, type=click.IntRange(5, 999), help="How many register.")
@click.option("--submitting", default=15, type=click.IntRange(5), help="How many of them submit.")
def main(language: str, teams: int, submitting: int) -> None:
    names = [f"{'Team' if number % 4 else '语音队'} {number:03}" for number in range(1, teams + 1)]
    with (
        timed("in all"),
        StandInChat() as transcriber,
        rehearsing(
            language,
            HUMDIAL_SIGN_UP_RATE=str(teams),  # They all come from one address.
            HUMDIAL_ASR_URL=transcriber.url,
            HUMDIAL_ASR_MODEL=transcriber.model,
        ) as stage,
    ):
        event = Event(stage, names, min(submitting, teams))
        emotion, duplex = map(set, event.teams.values())
        assert event.disqualified in duplex
        with timed("build the corpora"):
            event.build_corpora()
        with timed("set up an event of two tracks and a dev phase"):
            event.set_up()
        with timed(f"{teams} teams register, and are approved"):
            event.register()
        with timed("the dev phase"):
            event.dev_phase()
        with timed(f"{len(emotion | duplex)} teams submit, {len(emotion & duplex)} in both tracks and one late"):
            event.hand_in()
        with timed("measure, judge and rate"):
            event.score()
        with timed("release both tracks"):
            first = event.release()
        with timed("withdraw three items"):
            event.withdraw()
        with timed("correct one"):
            event.correct()
        with timed("an appeal succeeds"):
            event.appeal()
        with timed("disqualify a team in one of its tracks"):
            event.disqualify()
        with timed("release both tracks again"):
            second = event.release([event.disqualified])
        with timed("verify the four archives"):
            event.verify(first, second)


if __name__ == "__main__":
    main()
