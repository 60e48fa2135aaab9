import contextlib
import io
import os
import stat
import zipfile

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from challenge.audio.decoding import decode_sound
from challenge.common import limits
from challenge.common.packages import Package
from challenge.common.problems import InputError


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def names_in(path):
    with Package(path) as package:
        return [str(member) for member in package.members]


def test_clutter_is_hidden_and_backslashes_separate_folders(tmp_path):
    files = {"w\\zh\\a.txt": "", "__MACOSX/w/._a.txt": "", "w/.DS_Store": "", "w/Thumbs.db": "", "w/": ""}
    assert names_in(zip_of(tmp_path / "p.zip", files)) == ["w/zh/a.txt"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_chinese_names_without_the_utf8_flag_are_read(tmp_path, encoding):
    raw = "提交文件".encode(encoding)
    path = zip_of(tmp_path / "p.zip", {"x" * len(raw) + "/a.txt": "hello"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(raw), raw))
    with Package(path) as package:
        assert [(str(member), package.read_text(member)) for member in package.members] == [("提交文件/a.txt", "hello")]


def test_names_that_were_unpacked_as_gbk_are_read_and_stay_apart(tmp_path):
    (tmp_path / "中文").mkdir()
    for name in ("你好.txt", "多余.txt"):
        (tmp_path / "中文" / os.fsdecode(name.encode("gbk"))).touch()
    assert names_in(tmp_path) == ["中文/你好.txt", "中文/多余.txt"]


@pytest.mark.parametrize("name", ["../a", "w/../../a", "/etc/a", "C:\\a", "..\\a"])
def test_a_path_that_leaves_the_package_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="outside the package"):
        names_in(zip_of(tmp_path / "p.zip", {name: ""}))


def test_links_out_of_the_package_are_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "link").symlink_to(zip_of(tmp_path / "p.zip", {link: "elsewhere"}))
    for path in (tmp_path / "p.zip", tmp_path / "folder"):
        with pytest.raises(InputError, match="outside the package"):
            names_in(path)


@pytest.mark.parametrize(
    ("limit", "value", "files", "cause"),
    [
        ("PACKAGE_FILES", 2, dict.fromkeys("abc", ""), "at most 2 files"),
        ("PACKAGE_FILES", 2, {"a" * 900: ""}, "at most 2 files"),
        ("PACKAGE_BYTES", 1000, {"a": bytes(1001)}, "may unpack to"),
        ("PACKAGE_DEPTH", 2, {"a/b/c": ""}, "at most 2 deep"),
    ],
)
def test_an_archive_past_a_limit_is_refused_unread(tmp_path, monkeypatch, limit, value, files, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=cause):
        names_in(zip_of(tmp_path / "p.zip", files))


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_archive_is_refused_or_reads_true(tmp_path_factory, damage):
    path = zip_of(tmp_path_factory.getbasetemp() / "damaged.zip", {"w/a.txt": "hello " * 30, "w/b.txt": "hello " * 30})
    data = bytearray(path.read_bytes())
    for position, value in damage:
        data[position % len(data)] = value
    path.write_bytes(data)
    with contextlib.suppress(InputError), Package(path) as package:
        assert {package.read_text(member) for member in package.members} <= {"hello " * 30}


def wav(samples, rate=16000, **options):
    content = io.BytesIO()
    soundfile.write(content, samples, rate, **{"format": "WAV", **options})
    return content


@pytest.mark.parametrize(
    "options", [{}, {"subtype": "FLOAT"}, {"format": "FLAC"}, {"format": "OGG"}, {"format": "MP3"}]
)
def test_the_usual_formats_decode_without_ffmpeg(options):
    facts = decode_sound(wav(0.3 * np.sin(np.arange(16000) / 5), **options).getvalue()).facts
    assert (round(facts.seconds, 1), facts.silent) == (1, False)


@pytest.mark.parametrize("samples", [np.zeros(100), np.zeros(0), np.full(100, 0.2), np.resize([1e-4, -1e-4], 100)])
def test_nothing_audible_is_silence(samples):
    assert decode_sound(wav(samples).getvalue()).facts.silent


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (io.BytesIO(b"RIFF rubbish"), "cannot be decoded"),
        (wav(np.zeros(10), 1000), "sample rate"),
        (wav(np.zeros((10, 9))), "channels"),
        (wav(np.zeros(8000 * 901, dtype="int16"), 8000, format="FLAC"), "at most 900 seconds"),
        (wav(np.full(10, np.nan), subtype="FLOAT"), "not numbers"),
    ],
)
def test_unusable_audio_is_named_with_its_cause(content, cause):
    with pytest.raises(InputError, match=f"a.wav: .*{cause}"):
        decode_sound(content.getvalue(), "a.wav")


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_compression_that_unpacks_without_bound_is_refused_unread(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "p.zip", "w", method) as archive:
        archive.writestr("a.txt", "hello")
    with pytest.raises(InputError, match="Deflate"):
        names_in(tmp_path / "p.zip")
