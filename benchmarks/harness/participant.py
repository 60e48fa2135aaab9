"""A team's member at work in the browser. Like the organizer, it goes by the page's structure."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness.organizer import Visitor


class Participant(Visitor):
    def register(self, event_page: str, team: str, member: str, tracks: Iterable[str]) -> None:
        self.page.goto(event_page)
        self.follow("main a[href$='/sign-up/']")
        for track in tracks:
            self.page.get_by_label(track, exact=True).check()
        self.send_form(name=team, affiliation="A simulated laboratory", members=member, accept_rules=True)
        assert not self.page.locator("[name=accept_rules]").count(), self.page.inner_text("main")

    def hand_in(self, base: str, package: Path) -> None:
        self.page.goto(f"{base}portal/")
        self.fill(hardware="One simulated GPU", run_by="The team")
        report = self.send_package(package)
        assert self.page.locator("main .notice.good[role=status]").count(), report

    def download_inputs(self, base: str, folder: Path) -> Path:
        self.page.goto(f"{base}portal/")
        self.wait_until_settled()
        return self.download("main a[href$='/inputs.zip']", folder)

    def show_latest_upload(self, base: str) -> None:
        """Waits for its score in a dev phase, and puts it on the live leaderboard."""
        self.page.goto(f"{base}history/")
        self.wait_until_settled()
        latest = max(int(each.get_attribute("value") or 0) for each in self.page.locator("[name=submission]").all())
        self.follow(f"button[name=submission][value='{latest}']")

    def appeal(self, base: str, item: str, text: str) -> None:
        self.page.goto(f"{base}scores/")
        self.follow(f"main tr:has-text('{item}') a[href*='/appeals/?']")
        self.send_form(text=text)
