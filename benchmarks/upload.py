"""A team uploads a large package in Chromium. On the way its connection drops and the server is killed.

The package is a simulated Track I submission with a file of zeros in front, picked as a folder. The server needs
that much free disk; TMPDIR says where.
"""

import argparse
import contextlib
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.installation import Installation, Server, kill_tree

MB = 2**20
LONGEST_MS = 3_600_000


class Watch:
    """Waits on an upload, noting the most memory that the server and the largest browser process held."""

    def __init__(self, page: Page, server: Server) -> None:
        self.page, self.server = page, server
        self.server_bytes = self.browser_bytes = 0

    def until(self, share: float) -> None:
        from challenge.models import Submission, Upload

        while not Submission.objects.exists():
            upload = Upload.objects.first()
            if upload and upload.received >= share * upload.size:
                return
            self.server_bytes = max(self.server_bytes, psutil.Process(self.server.process.pid).memory_info().rss)
            for child in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if "chrom" in child.name():
                        self.browser_bytes = max(self.browser_bytes, child.memory_info().rss)
            self.page.wait_for_timeout(250)


def prepare(installation: Installation, corpus: Path, size: int) -> tuple[Path, str]:
    """The folder to upload, and the path of a team member's link."""
    from challenge.accounts.links import issue_link
    from challenge.accounts.members import add_member
    from challenge.domain.challenges import find_challenge
    from challenge.domain.teams import add_team
    from humdial.demo.corpus import build_track1

    build_track1(corpus)
    installation.run("create", "Simulated", "--protocol", "humdial-track1", "--simulated")
    installation.run("import", "testset", "Simulated", corpus / "testset")
    challenge = find_challenge("Simulated")
    membership = add_member(challenge, "Member", "team", add_team(challenge, "Aurora"), by=None)
    folder = corpus / "submissions" / "Aurora"
    with (folder / "0-padding.bin").open("wb") as padding:
        padding.truncate(size)
    return folder, issue_link(membership, by=None)


def upload(installation: Installation, watch: Watch, folder: Path) -> None:
    page = watch.page
    page.get_by_label("Choose a folder").set_input_files(folder)
    page.get_by_role("button", name="Upload and check").click()
    watch.until(1 / 3)
    page.context.set_offline(True)
    page.get_by_text("The connection dropped").wait_for()
    page.context.set_offline(False)
    watch.until(2 / 3)
    kill_tree(watch.server.process)
    watch.server = installation.start_server(port=urlsplit(watch.server.url).port or 0)
    watch.until(1)
    page.get_by_text("Accepted as version 1").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=8)
    gigabytes = parser.parse_args().gigabytes
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        installation = Installation(Path(scratch) / "home", {"DJANGO_ALLOW_ASYNC_UNSAFE": "1"})
        installation.attach()
        from benchmarks.harness.chromium import launch_chromium

        folder, link = prepare(installation, Path(scratch) / "corpus", int(gigabytes * 2**30))
        page = launch_chromium(playwright).new_page()
        page.set_default_timeout(LONGEST_MS)
        watch = Watch(page, installation.start_server())
        try:
            page.goto(watch.server.url + link)
            started = time.monotonic()
            upload(installation, watch, folder)
        finally:
            kill_tree(watch.server.process)
    print(f"{gigabytes:g} GB accepted after {time.monotonic() - started:.0f} s, with one drop and one kill -9")
    print(f"web server's peak memory: {watch.server_bytes / MB:.0f} MB (target: it does not grow with the package)")
    print(f"largest browser process: {watch.browser_bytes / MB:.0f} MB")


if __name__ == "__main__":
    main()
