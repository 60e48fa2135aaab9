"""Results as files. Every format is written from a `Record`, whether of a live challenge or of a release."""
