"""The Celery worker, and the dispatcher that wakes it."""
