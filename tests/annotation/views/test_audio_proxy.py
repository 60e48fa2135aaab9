"""A real nginx, with the blocks of docs/operator.md, sends raters their audio and tells nothing about the files."""

import re
from contextlib import ExitStack

import httpx
import pytest
from django.core.files.storage import FileSystemStorage, default_storage

from annotation.domain.blinding.cards import present
from annotation.models import Assignment
from benchmarks.installation import ROOT
from benchmarks.services import Nginx, SeaweedS3, find_program
from tests.fixtures.studies import add_rater, make_study

KEY = "known-to-the-proxy"
DOCUMENTED = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/operator.md").read_text(encoding="utf-8"), re.DOTALL)[1:]
HARMLESS = {"server", "date", "connection", "content-type", "content-length", "accept-ranges", "cache-control"}


@pytest.fixture(params=["folder", "s3"])
def proxy(request, live_server, settings, tmp_path):
    if not (find_program("nginx") and find_program("weed")):
        pytest.skip("nginx and SeaweedFS are not installed")
    settings.HUMDIAL_AUDIO_PROXY_KEY, settings.MEDIA_ROOT = KEY, tmp_path / "store"
    key_line, *locations = DOCUMENTED
    directives = f"location / {{ proxy_pass {live_server.url}; {key_line.replace('KEY', KEY)} }}\n" + "".join(locations)
    directives = re.sub(r"resolver .*", "", directives)  # All addresses here are numbers.
    with ExitStack() as stack:
        if request.param == "s3":
            s3 = stack.enter_context(SeaweedS3(tmp_path / "s3")).variables
            options = {
                "bucket_name": "humdial",
                "endpoint_url": s3["HUMDIAL_S3_ENDPOINT"],
                "access_key": s3["AWS_ACCESS_KEY_ID"],
                "secret_key": s3["AWS_SECRET_ACCESS_KEY"],
                "region_name": s3["AWS_DEFAULT_REGION"],
                "signature_version": "s3v4",
            }
            store = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
            settings.STORAGES = {**settings.STORAGES, "default": store}
            default_storage.bucket.create()
        yield stack.enter_context(Nginx(tmp_path / "nginx", directives.replace("/var/lib/humdial", str(tmp_path))))


def test_the_proxy_sends_the_same_audio_and_nothing_that_tells_which_clips_share_it(proxy, client, monkeypatch):
    study = make_study()
    client.force_login(add_rater(study).user)
    clips = client.post(f"/c/{study.challenge.slug}/rate/clips/").json()["clips"]
    first, second = (clip["sound"]["url"] for clip in clips)
    name = present(Assignment.objects.first()).reply_sound.rendition.storage_name
    with httpx.Client(base_url=proxy.url, cookies={"sessionid": client.cookies["sessionid"].value}) as browser:
        with monkeypatch.context() as patch:
            patch.delattr("annotation.views.rating_requests.serve_audio")  # The web server must send none of these.
            new, shared = browser.get(first), browser.get(second)
            part, beyond = (browser.get(first, headers={"Range": f"bytes={span}"}) for span in ("0-1", "9999999-"))
        whole = client.get(first).content
        assert new.content == shared.content == whole and whole.startswith(b"RIFF")
        assert list(new.headers) == list(shared.headers)
        assert set(new.headers) - {"x-amz-request-id", "vary"} <= HARMLESS
        assert set(part.headers) - {"x-amz-request-id", "vary", "content-range"} <= HARMLESS
        assert (new.headers["content-type"], new.headers["cache-control"]) == ("audio/wav", "private, max-age=3600")
        assert (part.status_code, part.content, part.headers["content-range"]) == (
            206,
            b"RI",
            f"bytes 0-1/{len(whole)}",
        )
        assert (beyond.status_code, "renditions" in beyond.text) == (416, False)
        assert not {"etag", "last-modified"} & set(beyond.headers)

        dates = {"If-Unmodified-Since": "Sat, 01 Jan 2000 00:00:00 GMT", "If-Modified-Since": new.headers["date"]}
        assert [browser.get(first, headers={header: date}).status_code for header, date in dates.items()] == [200, 200]
        assert browser.head(first).headers["content-length"] == str(len(whole))
        assert all(browser.get(path).is_error for path in (f"/internal/store/{name}", "/internal/s3"))
        if not isinstance(default_storage, FileSystemStorage):
            default_storage.bucket.put_object(Key=name, Body=whole, Metadata={"unforeseen": "telling"})
            answer = browser.get(first)
            assert answer.content == whole and "telling" not in answer.headers.values()
    assert httpx.get(proxy.url + first).status_code == 302


@pytest.mark.parametrize(("configured", "sent"), [(KEY, "a guess"), (KEY, ""), ("", "")])
def test_only_who_knows_the_key_is_told_the_file(db, client, settings, configured, sent):
    settings.HUMDIAL_AUDIO_PROXY_KEY, study = configured, make_study()
    client.force_login(add_rater(study).user)
    clip = client.post(f"/c/{study.challenge.slug}/rate/clips/").json()["clips"][0]
    answer = client.get(clip["sound"]["url"], headers={"X-Audio-Proxy-Key": sent})
    assert answer.content.startswith(b"RIFF") and "X-Accel-Redirect" not in answer
