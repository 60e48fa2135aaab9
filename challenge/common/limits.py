"""Stated limits on input, all well above what the 2026 challenge needed. docs/formats.md lists them."""

MB = 2**20
GB = 2**30

PACKAGE_BYTES = 32 * GB  # unpacked
PACKAGE_FILES = 100_000
PACKAGE_DEPTH = 16
TEXT_FILE_BYTES = 32 * MB
RECORD_BYTES = 64 * MB  # for all of a package's JSON Lines files, which are in memory together
JSON_VALUES = 1_000_000  # for one file, or a package's JSON Lines files; parsing takes far more memory than text
JSON_DEPTH = 32
REPLY_CHARACTERS = 20_000
KEY_CHARACTERS = 200
AUDIO_FILE_BYTES = 256 * MB
AUDIO_SECONDS = 900
AUDIO_RATES = (8_000, 192_000)
AUDIO_CHANNELS = 8
AUDIO_SAMPLES = 100_000_000  # over all channels; bounds the memory that decoding takes
WAV_CHUNKS = 200_000  # of one file: enough for a WAV header every 20 ms
AUDIO_FRAMES = 500_000  # in one compressed file; the longest audio has 360,000 of Opus's shortest frames
JOINED_FILES = 5_000  # compressed files that are joined into one; each needs a new decoder
DRIVE_RECORD_BYTES = 256 * MB  # with all its takes
DRIVE_SUMMARY_CHARACTERS = 100_000
TAKE_EVENTS = 200  # that are kept of one recording
DOCUMENT_BYTES = 50 * MB
