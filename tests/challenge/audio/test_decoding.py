import contextlib
import io
import struct

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from challenge.audio.decoding import decode_audio, decode_sound
from challenge.audio.wav import write_wav
from challenge.common import limits
from challenge.common.problems import InputError
from tests.fixtures import audio_forms
from tests.fixtures.audio_forms import ID3, ID3_V1, LIST, RATE, compress, encode, joined, stating

VOICE = audio_forms.voice()
WAV = encode(VOICE)
PCM = WAV[44:]


def streamed(samples):
    return stating(encode(samples), 0xFFFFFFFF)


def rf64_stating(length):
    wav = encode(VOICE, container="RF64")
    return wav[:20] + struct.pack("<QQQ", length, length, length) + wav[44:]


# Each with whether libsndfile reads it rightly, so that it must keep its bytes and its evidence.
LOSSLESS = {
    "clean": (lambda: WAV, True),
    "24 bits": (lambda: encode(VOICE, subtype="PCM_24"), True),
    "floats": (lambda: encode(VOICE, subtype="FLOAT"), True),
    "extensible": (lambda: encode(VOICE, container="WAVEX"), True),
    "RF64": (lambda: encode(VOICE, container="RF64"), True),
    "AIFF": (lambda: encode(VOICE, container="AIFF"), True),
    "FLAC": (lambda: encode(VOICE, container="FLAC"), True),
    "24-bit FLAC": (lambda: encode(VOICE, container="FLAC", subtype="PCM_24"), True),
    "length 0": (lambda: stating(WAV, 0), False),
    "length 0xFFFFFFFF": (lambda: stating(WAV, 0xFFFFFFFF), True),
    "length 0x7FFFFFFF": (lambda: stating(WAV, 0x7FFFFFFF), True),
    "length of 2 bytes": (lambda: stating(WAV, 2), False),
    "length in samples": (lambda: stating(WAV, len(VOICE)), False),
    "odd length": (lambda: stating(WAV, 40_001), False),
    "length with the header": (lambda: stating(WAV, len(WAV)), True),
    "RF64 of length 0": (lambda: rf64_stating(0), False),
    "RF64 of unknown length": (lambda: rf64_stating(2**64 - 1), False),
    "trailing LIST": (lambda: WAV + LIST, True),
    "trailing LIST, cut short": (lambda: WAV + LIST[:1500], True),
    "trailing ID3": (lambda: WAV + ID3 + ID3_V1, True),
    "trailing status": (lambda: WAV + b'\r\n{"status": "done", "text": "%s"}\r\n' % (b"so " * 300), True),
    "streamed, with tags": (lambda: streamed(VOICE) + LIST + ID3 + ID3_V1, False),
    "length 0, with tags": (lambda: stating(WAV, 0) + LIST, False),
    "joined": (lambda: joined(VOICE), False),
    "joined from 200": (lambda: joined(VOICE, pieces=200), False),
    "joined, with tags between": (lambda: joined(VOICE, pieces=5, between=LIST), False),
    "joined streams": (lambda: joined(VOICE, streamed, 5, LIST), False),
    "joined, length mended": (lambda: stating(joined(VOICE, pieces=5), len(WAV) + 3 * 44), False),
    "joined, one empty": (lambda: encode(VOICE[:0]) + WAV + encode(VOICE[:0]), False),
    "joined, odd lengths": (lambda: joined(VOICE, lambda piece: encode(piece, subtype="PCM_24"), 7), False),
    "joined, two widths": (lambda: encode(VOICE[:999]) + encode(VOICE[999:], subtype="FLOAT"), False),
    "appended": (lambda: audio_forms.appended(VOICE), False),
    "appended after a tag": (lambda: audio_forms.appended(VOICE, LIST) + LIST, False),
    "two data chunks": (lambda: audio_forms.appended(VOICE, b"data" + struct.pack("<I", len(PCM) // 2)), False),
    "piped FLAC": (lambda: audio_forms.flac_stating(VOICE), False),
    "FLAC that counts too few": (lambda: audio_forms.flac_stating(VOICE, 5000), False),
    "joined FLAC": (lambda: joined(VOICE, audio_forms.flac_stating, 5), False),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_a_lossless_form_gives_exactly_the_clean_samples(form, capfd):
    write, plain = LOSSLESS[form]
    sound = decode_sound(write())
    assert np.array_equal(sound.samples, VOICE[:, None])
    assert (sound.rate, sound.warnings, sound.plain, capfd.readouterr().err) == (RATE, (), plain, "")
    if plain:
        assert np.array_equal(soundfile.read(io.BytesIO(write()), dtype="float32")[0], VOICE)


def ogg(subtype):
    return lambda samples: encode(samples, container="OGG", subtype=subtype)


def bare_mp3(samples):
    return compress(samples, "mp3", "libmp3lame", RATE, write_xing="0", id3v2_version="0")


LOSSY = {
    "MP3": (lambda: audio_forms.mp3(VOICE), True),
    "MP3 with tags": (lambda: ID3 + audio_forms.mp3(VOICE) + ID3_V1, True),
    "MP3 with no header": (lambda: bare_mp3(VOICE), True),
    "MP3 after padding": (lambda: ID3 + bytes(2000) + audio_forms.mp3(VOICE), False),
    "joined MP3 of 50 ms each": (lambda: joined(VOICE, audio_forms.mp3, 80), False),
    "joined MP3": (lambda: joined(VOICE, audio_forms.mp3, 8), False),
    "joined MP3 with tags": (lambda: joined(VOICE, lambda piece: ID3 + audio_forms.mp3(piece) + ID3_V1, 8), False),
    "joined MP3 of FFmpeg": (lambda: joined(VOICE, lambda piece: compress(piece, "mp3", "libmp3lame"), 8), False),
    "Vorbis": (lambda: ogg("VORBIS")(VOICE), True),
    "joined Vorbis": (lambda: joined(VOICE, ogg("VORBIS"), 8), False),
    "joined Opus": (lambda: joined(VOICE, ogg("OPUS"), 8), False),
    "FLAC in Ogg": (lambda: compress(VOICE, "ogg", "flac"), False),
    "ADTS": (lambda: compress(VOICE, "adts", "aac"), False),
    "ADTS with a tag": (lambda: ID3 + compress(VOICE, "adts", "aac"), False),
    "M4A": (lambda: audio_forms.m4a(VOICE), False),
    "joined M4A": (lambda: joined(VOICE, audio_forms.m4a, 8), False),
    "fragmented MP4": (lambda: compress(VOICE, "mp4", "aac", movflags="empty_moov", frag_duration="500000"), False),
    "WebM": (lambda: audio_forms.webm(VOICE), False),
    "WebM with no duration": (lambda: audio_forms.webm(VOICE, live="1"), False),
    "WebM with no packets in a pause": (lambda: audio_forms.webm(VOICE, keep=lambda time: not 0.1 < time < 0.4), False),
    "joined WebM": (lambda: joined(VOICE, audio_forms.webm, 8), False),
    "joined WAV of two rates": (
        lambda: encode(soxr.resample(VOICE[:48_000], RATE, 16_000), 16_000) + encode(VOICE[48_000:]),
        False,
    ),
    "joined mono and stereo": (lambda: encode(VOICE[:999]) + encode(np.c_[VOICE, VOICE][999:]), False),
}


@pytest.mark.parametrize("form", LOSSY)
def test_a_lossy_form_gives_the_same_speech_at_the_same_time(form, capfd):
    write, plain = LOSSY[form]
    sound = decode_sound(write())
    assert (sound.warnings, sound.plain, capfd.readouterr().err) == ((), plain, "")
    heard = soxr.resample(sound.samples.mean(axis=1), sound.rate, RATE)
    # A file that does not state its encoder's delay and padding keeps them.
    assert len(heard) / RATE == pytest.approx(4, abs=0.07)
    late = VOICE[2 * RATE : 3 * RATE]
    likeness = np.correlate(heard[2 * RATE : 3 * RATE + 1200], late) / (late @ late)
    assert likeness.max() == pytest.approx(1, abs=0.15)
    if plain:
        assert soundfile.info(io.BytesIO(write())).frames == len(sound.samples)


@pytest.mark.parametrize("bits", [16, 24, 32])
def test_floats_at_the_scale_of_integers_are_scaled_down_with_a_warning(bits):
    sound = decode_sound(audio_forms.floats(VOICE, 2 ** (bits - 1)))
    assert np.array_equal(sound.samples[:, 0], VOICE)
    assert f"scaled down as {bits}-bit" in str(*sound.warnings)


def test_floats_that_overshoot_or_click_keep_their_scale():
    clicking = VOICE.copy()
    clicking[5000] = 3000
    for samples in (VOICE / np.abs(VOICE).max() * 2, clicking):
        sound = decode_sound(audio_forms.floats(samples, 1))
        assert np.array_equal(sound.samples[:, 0], samples)
        assert sound.plain


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_one_sample_that_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="not numbers"):
        decode_sound(WAV + audio_forms.floats(np.r_[VOICE, value], 1))


@pytest.mark.parametrize(
    "write",
    [
        encode,
        joined,
        audio_forms.mp3,
        audio_forms.webm,
        ogg("VORBIS"),
        lambda samples: encode(samples, container="FLAC"),
        lambda samples: compress(samples, "mp4", "aac", movflags="empty_moov", frag_duration="2000000"),
    ],
)
def test_a_file_that_was_cut_short_is_used_with_a_warning(write, capfd):
    whole = write(VOICE)
    sound = decode_sound(whole[: len(whole) * 3 // 4 + 1])
    assert 1 < sound.facts.seconds < 3.7
    assert "cut short" in str(*sound.warnings)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "write",
    [
        lambda: b"",
        lambda: WAV[:30],
        lambda: audio_forms.m4a(VOICE)[:9000],
        lambda: PCM,
        lambda: b"\xff\xff" + PCM[RATE:],
        lambda: b"\xff\xfb" + PCM[RATE:],
        lambda: ID3,
        lambda: b'{"error": "Too many requests"}',
    ],
)
def test_what_is_no_audio_is_refused_in_silence(write, capfd):
    with pytest.raises(InputError, match=r"a\.wav: The audio cannot be decoded"):
        decode_sound(write(), "a.wav")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "playlist",
    ["ffconcat version 1.0\nfile other.mp3\n", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"],
)
def test_a_playlist_does_not_lead_to_another_file(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(audio_forms.mp3(VOICE))
    with pytest.raises(InputError, match="cannot be decoded"):
        decode_sound(playlist.format(tmp_path / "other.mp3").encode())


@pytest.mark.parametrize(
    "write",
    [
        lambda samples: stating(encode(samples), 0),
        joined,
        audio_forms.appended,
        audio_forms.flac_stating,
        lambda samples: joined(samples, audio_forms.mp3),
        lambda samples: audio_forms.webm(samples, live="1"),
        lambda samples: audio_forms.webm(samples, live="1", keep=lambda time: not 0.1 < time < 3.9),
    ],
)
def test_the_limit_on_length_holds_whatever_a_header_says(write, monkeypatch):
    monkeypatch.setattr(limits, "AUDIO_SECONDS", 3)
    with pytest.raises(InputError, match="at most 3 seconds"):
        decode_sound(write(VOICE))


@pytest.mark.parametrize("write", [encode, audio_forms.mp3, audio_forms.flac_stating])
def test_a_file_of_too_many_pieces_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "WAV_CHUNKS", 10)
    monkeypatch.setattr(limits, "JOINED_FILES", 10)
    with pytest.raises(InputError, match="at most 10 pieces"):
        decode_sound(joined(VOICE, write, 11))


def test_a_frame_that_is_lost_in_the_middle_is_named():
    flac = encode(VOICE, container="FLAC")
    sound = decode_sound(flac[:40_000] + bytes(50) + flac[40_050:])
    assert len(sound.samples) == len(VOICE) or "damaged" in str(*sound.warnings)


def test_eight_compressed_channels_keep_their_order():
    planes = np.zeros((8, len(VOICE)), np.float32)
    planes[1] = VOICE
    frame = av.AudioFrame.from_ndarray(planes.T.reshape(1, -1), format="flt", layout="7.1")
    frame.sample_rate, file = RATE, io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        stream = output.add_stream("aac", rate=RATE, layout="7.1")
        output.mux([*stream.encode(frame), *stream.encode(None)])
    assert np.abs(decode_sound(file.getvalue()).samples).max(axis=0).argmax() == 1


def test_a_piece_is_never_lost_without_a_word():
    whole = audio_forms.m4a(VOICE)
    assert "damaged" in str(*decode_sound(whole[:100] + whole).warnings)
    with pytest.raises(InputError, match="cannot be decoded"):
        decode_sound(whole[:9000] + whole)


def test_a_file_of_too_many_frames_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "AUDIO_FRAMES", 10)
    with pytest.raises(InputError, match="at most 10 pieces"):
        decode_sound(audio_forms.mp3(VOICE))


def test_of_several_tracks_none_is_guessed():
    file = io.BytesIO()
    with av.open(io.BytesIO(audio_forms.webm(VOICE))) as source, av.open(file, "w", format="webm") as output:
        tracks = [output.add_stream_from_template(source.streams.audio[0]) for _ in range(2)]
        for track, packet in zip(tracks, source.demux(), strict=False):
            packet.stream = track
            output.mux(packet)
    with pytest.raises(InputError, match="several audio tracks"):
        decode_sound(file.getvalue())


@pytest.mark.parametrize("samples", [VOICE[:, None], np.c_[VOICE, VOICE * np.float32(1.7)], VOICE[:0, None]])
def test_what_is_written_is_plain_and_loses_nothing(samples):
    wav = write_wav(samples, RATE)
    assert decode_sound(wav).plain
    assert np.array_equal(soundfile.read(io.BytesIO(wav), dtype="float32", always_2d=True)[0], samples)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(0, 3000), st.sampled_from([None, 0, 2**31 - 1, 2**32 - 1]), st.booleans()), min_size=1
    ),
    st.integers(0, 2**32 - 1),
)
def test_any_chain_of_wav_files_gives_their_samples(pieces, seed):
    generator = np.random.default_rng(seed)
    parts = [generator.integers(-(2**15), 2**15, count, dtype="int16") for count, _, _ in pieces]
    data = b"".join(
        (encode(part) if length is None else stating(encode(part), length)) + LIST * tagged
        for part, (_, length, tagged) in zip(parts, pieces, strict=True)
    )
    assert np.array_equal(decode_audio(io.BytesIO(data))[0][:, 0] * 2**15, np.concatenate(parts))


@pytest.mark.parametrize(
    "write", [joined, audio_forms.flac_stating, audio_forms.mp3, audio_forms.m4a, audio_forms.webm, ogg("OPUS")]
)
def test_a_damaged_file_is_decoded_or_refused_and_never_crashes(write):
    whole, generator = write(VOICE[RATE : RATE + 6000]), np.random.default_rng(0)
    for _ in range(60):
        data = np.frombuffer(whole, np.uint8).copy()
        data[generator.integers(0, generator.choice([60, 600, len(data)]), 3)] = generator.choice([0, 1, 127, 255], 3)
        with contextlib.suppress(InputError):
            assert np.isfinite(decode_sound(data.tobytes()).samples).all()
