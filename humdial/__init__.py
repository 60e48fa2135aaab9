"""Wiring, and what spans the apps: settings, URLs, the Celery app, the command line, the API and the demo."""

__version__ = "0.1.0"
