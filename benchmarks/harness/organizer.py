"""An organizer at work in the browser. It goes by the page's structure, so that it works in either language."""

import re
from collections.abc import Iterable
from pathlib import Path

from playwright.sync_api import Page

LONG = 3_600_000  # milliseconds; a full-size import or run
PASSWORD = "correct horse battery"


class Organizer:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.base = ""
        page.on("dialog", lambda dialog: dialog.accept())

    def submit(self, field: str) -> None:
        """Presses the main button of the form that holds this field."""
        with self.page.expect_navigation(timeout=LONG):
            self.page.locator(f"main form:has([name={field}]) button:not([type=button])").last.click()

    def follow(self, selector: str) -> None:
        with self.page.expect_navigation():
            self.page.locator(selector).first.click()

    def open(self, section: str) -> None:
        """Opens a section from the challenge's menu."""
        self.follow(f".sidebar a[href='{self.base}{section}/']")

    def wait_until_settled(self) -> None:
        """A page that shows work in progress keeps asking for news until the work has ended."""
        self.page.wait_for_selector("main [hx-trigger*=every]", state="detached", timeout=LONG)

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

    def _send(self, package: Path) -> str:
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

    def import_testset(self, package: Path) -> str:
        self.open("testset")
        return self._send(package)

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
        return self._send(package)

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
        for name, value in settings.items():
            field = self.page.locator(f"[name={name}]")
            if isinstance(value, bool):
                field.set_checked(value)
            else:
                field.fill(str(value))
        self.submit("quota")

    def set_study(self, state: str) -> None:
        self.open("studies")
        self.follow(f"main button[name=state][value={state}]")

    def run(self) -> None:
        self.open("runs")
        self.follow("main form button.primary")
        self.wait_until_settled()
        assert self.page.locator("main .badge.good").count(), self.page.inner_text("main")

    def _download(self, selector: str, folder: Path) -> Path:
        with self.page.expect_download(timeout=LONG) as started:
            self.page.locator(selector).first.click(no_wait_after=True)
        target = Path(folder) / started.value.suggested_filename
        started.value.save_as(target)
        return target

    def export(self, suffix: str, folder: Path) -> Path:
        self.open("exports")
        return self._download(f"main a[href*='results.{suffix}']", folder)

    def release(self, folder: Path) -> Path:
        """Freezes and publishes. Returns the archive."""
        self.open("releases")
        self.submit("note")
        self.page.wait_for_selector("[name=audience]", timeout=LONG)
        self.page.check("[name=audience][value=public]")
        self.submit("audience")
        return self._download("main a[href$='archive.zip']", folder)

    def pin_anchors(self, fastest: float, baseline: float) -> None:
        self.page.goto(f"{self.base}duplex/anchors/")
        for name, value in {"fastest": fastest, "baseline": baseline, "reason": "There is no baseline here."}.items():
            self.page.fill(f"[name={name}]", str(value))
        self.submit("fastest")
