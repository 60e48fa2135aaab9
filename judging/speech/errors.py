from judging.http import Misconfigured as TranscriberUnusableError  # noqa: F401
