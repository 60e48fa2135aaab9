"""An organizer at work in the browser. It goes by the page's structure, so that it works in either language."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from playwright.sync_api import Page

LONG = 3_600_000  # milliseconds; a full-size import or run
CLOCK = "%Y-%m-%dT%H:%M"
PASSWORD = "correct horse battery"


class Visitor:
    def __init__(self, page: Page) -> None:
        self.page = page
        page.on("dialog", lambda dialog: dialog.accept())

    def submit(self, field: str) -> None:
        """Presses the main button of the form that holds this field."""
        with self.page.expect_navigation(timeout=LONG):
            self.page.locator(f"main form:has([name={field}]) button:not([type=button])").last.click()

    def follow(self, selector: str) -> None:
        with self.page.expect_navigation():
            self.page.locator(selector).first.click()

    def wait_until_settled(self) -> None:
        """A page that shows work in progress keeps asking for news until the work has ended."""
        self.page.wait_for_selector("main [hx-trigger*=every]", state="detached", timeout=LONG)

    def fill(self, **fields: object) -> None:
        for name, value in fields.items():
            field = self.page.locator(f"main [name='{name}']")
            if isinstance(value, bool):
                field.set_checked(value)
            else:
                field.fill(str(value))

    def send_form(self, **fields: object) -> None:
        """Fills these fields of one form, and sends it."""
        self.fill(**fields)
        self.submit(f"'{next(iter(fields))}'")

    def download(self, selector: str, folder: Path) -> Path:
        with self.page.expect_download(timeout=LONG) as started:
            self.page.locator(selector).first.click(no_wait_after=True)
        target = Path(folder) / started.value.suggested_filename
        started.value.save_as(target)
        return target

    def send_package(self, package: Path) -> str:
        """A ZIP is uploaded; a folder is named as a path on the server. Returns the report's text."""
        if Path(package).is_dir():
            self.page.locator("details:has([name=path]) summary").click()
            self.page.fill("[name=path]", str(package))
        else:
            self.page.set_input_files("[name=package]", package)
        self.submit("package")
        self.wait_until_settled()
        self.page.wait_for_selector("main .notice[role=status]")
        return self.page.inner_text("main")


class Organizer(Visitor):
    base = ""  # of the challenge at hand

    def open(self, section: str) -> None:
        """Opens a section from the challenge's menu, or from its checklist while the menu leaves it out."""
        link = f":is(.sidebar, .checklist) a[href='{self.base}{section}/']"
        if not self.page.locator(link).count():
            self.page.goto(self.base)
        self.follow(link)

    def sign_up(self, server_output: str) -> None:
        self.page.goto(re.findall(r"http\S+/welcome/\S+", server_output)[0])
        for name, value in {
            "name": "Ada",
            "username": "ada",
            "new_password": PASSWORD,
            "repeated_password": PASSWORD,
        }.items():
            self.page.fill(f"[name={name}]", value)
        self.submit("username")

    def create(self, name: str, protocol: str) -> None:
        self.page.goto("/")
        self.follow("main a[href='/new/']")
        self.page.fill("[name=name]", name)
        self.page.check(f"[name=protocol][value='{protocol}']")
        self.submit("protocol")
        self.base = re.findall(r"/c/[^/]+/", self.page.url)[0]

    def next_step(self) -> str | None:
        """The section that the checklist points to."""
        self.page.goto(self.base)
        link = self.page.locator(".checklist [aria-current] a")
        return str(link.get_attribute("href")).removeprefix(self.base).strip("/") if link.count() else None

    def import_testset(self, package: Path) -> str:
        self.open("testset")
        return self.send_package(package)

    def add_teams(self, names: Iterable[str]) -> None:
        self.open("teams")
        self.page.fill("[name=names]", "\n".join(names))
        self.submit("names")

    def _open_team(self, name: str) -> None:
        self.open("teams")
        self.follow(f"main tbody th a:text-is('{name}')")

    def import_package(self, team: str, package: Path, transcripts: bool = False) -> str:
        self._open_team(team)
        if transcripts:
            self.page.check("[name=transcripts]")
        return self.send_package(package)

    def set_status(self, team: str, status: str) -> None:
        self._open_team(team)
        self.follow("main a[href$='/details/']")
        self.page.select_option("[name=status]", status)
        self.submit("status")

    def invite_raters(self, languages: dict[str, str]) -> list[str]:
        """Takes {name: language}, and returns their links in that order."""
        self.open("raters")
        self.page.fill("[name=names]", "\n".join(f"{name}, {language}" for name, language in languages.items()))
        self.submit("names")
        return [field.input_value() for field in self.page.locator("main .copy input").all()]

    def change_study(self, **settings: object) -> None:
        self.open("studies")
        self.follow("main a[href*='/studies/'][href$='/settings/']")
        self.fill(**settings)
        self.submit("quota")

    def set_study(self, state: str) -> None:
        self.open("studies")
        self.follow(f"main button[name=state][value={state}]")

    def run(self) -> None:
        self.open("runs")
        self.follow("main form button.primary")
        self.wait_until_settled()
        assert self.page.locator("main .badge.good").count(), self.page.inner_text("main")

    def export(self, suffix: str, folder: Path) -> Path:
        self.open("exports")
        return self.download(f"main a[href*='results.{suffix}']", folder)

    def release(self, folder: Path) -> Path:
        """Freezes and publishes. Returns the archive."""
        self.open("releases")
        self.submit("note")
        self.page.wait_for_selector("[name=audience]", timeout=LONG)
        self.page.check("[name=audience][value=public]")
        self.submit("audience")
        return self.download("main a[href$='archive.zip']", folder)

    def pin_anchors(self, fastest: float, baseline: float) -> None:
        self.page.goto(f"{self.base}duplex/anchors/")
        for name, value in {"fastest": fastest, "baseline": baseline, "reason": "There is no baseline here."}.items():
            self.page.fill(f"[name={name}]", str(value))
        self.submit("fastest")

    def make_event(self, name: str, track: str, rules: str) -> str:
        """Makes one of this challenge, and opens it for registration. Returns the address of its public page."""
        self.page.goto(f"{self.base}settings/event/")
        self.send_form(track=track, name=name)
        self.send_form(rules=rules, is_public=True, registration_open=True)
        return self.page.locator("main .copy input").input_value()

    def join_event(self, track: str) -> None:
        self.page.goto(f"{self.base}settings/event/")
        self.send_form(as_track=track)
        self.follow("main form button.primary")

    def approve_registrations(self) -> dict[str, str]:
        """Returns the links, by "member, team"."""
        links: dict[str, str] = {}
        approve_all = "main button.primary[name=chosen]"
        while self.page.goto(f"{self.base}event/registrations/") and self.page.locator(approve_all).count():
            self.follow(approve_all)
            fields = self.page.locator("main .copy input")
            approved = fields.evaluate_all("fields => fields.map(field => [field.ariaLabel, field.value])")
            assert approved, self.page.inner_text("main")
            links.update(approved)
        return links

    def start_dev_phase(self, daily_uploads: int) -> None:
        self.page.goto(f"{self.base}settings/dev-phase/")
        self.send_form(enabled=True, daily_uploads=daily_uploads)

    def set_deadline(self, utc: datetime) -> None:
        self.open("settings")
        self.page.select_option("[name=deadline_zone]", "UTC")
        self.send_form(deadline=utc.strftime(CLOCK))

    def withdraw_items(self, items: Iterable[str], reason: str) -> None:
        self.open("testset")
        self.follow("main a[href$='/errata/']")
        self.send_form(items="\n".join(items), reason=reason)
        self.follow("main button[name=confirmed]")

    def correct_item(self, item: str, values: dict[str, str], reason: str) -> None:
        self.open("testset")
        self.follow("main a[href$='/testset/items/']")
        self.follow(f"main a:text-is('{item}')")
        self.send_form(**values, reason=reason)
        self.follow("main button[name=confirmed]")

    def open_appeals(self, until: datetime) -> None:
        self.page.goto(f"{self.base}appeals/")
        self.page.fill("main [type=datetime-local]", until.strftime(CLOCK))
        self.submit("most")

    def overrule_appeal(self, number: int, scores: dict[str, int], answer: str) -> None:
        self.page.goto(f"{self.base}appeals/")
        self.follow(f"main a[href$='/appeals/{number}/']")
        self.fill(answer=answer)
        for dimension, score in scores.items():
            self.page.select_option(f"[name=score-{dimension}]", str(score))
        self.follow("main button[name=overrule]")

    def disqualify(self, team: str, reason: str) -> None:
        self._open_team(team)
        self.follow("main a[href$='/departure/']")
        self.fill(reason=reason)
        self.follow("main button[value=disqualify]")
