"""Whether the parts of an installation work: for monitors, and for `humdial doctor`."""
