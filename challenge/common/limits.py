"""Stated limits on input, all well above what the 2026 challenge needed. docs/formats.md lists them."""

MB = 2**20
GB = 2**30

PACKAGE_BYTES = 32 * GB  # unpacked
PACKAGE_FILES = 100_000
PACKAGE_DEPTH = 16
TEXT_FILE_BYTES = 32 * MB
RECORD_BYTES = 64 * MB  # of all of a package's JSON Lines files, whose records are in memory together
JSON_VALUES = 1_000_000  # in one file, and in those together: parsed, three bytes of JSON can take a hundred
JSON_DEPTH = 32
REPLY_CHARACTERS = 20_000
KEY_CHARACTERS = 200
AUDIO_FILE_BYTES = 256 * MB
AUDIO_SECONDS = 900
AUDIO_RATES = (8_000, 192_000)
AUDIO_CHANNELS = 8
AUDIO_SAMPLES = 100_000_000  # over all channels; bounds the memory that decoding takes
WAV_CHUNKS = 200_000  # of one file: enough for a WAV header every 20 ms
AUDIO_FRAMES = 500_000  # compressed ones in one file; Opus's shortest make 360,000 in the longest audio
JOINED_FILES = 5_000  # compressed ones in one file, each of which starts a decoder
DOCUMENT_BYTES = 50 * MB
