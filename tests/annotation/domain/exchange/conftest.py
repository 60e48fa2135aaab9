"""Importing ratings from text, into the `study` that each test module makes."""

import pytest

from annotation.domain.exchange.imports import import_ratings


@pytest.fixture
def take(study, tmp_path):
    def import_text(text, **options):
        (tmp_path / "r.csv").write_text(text, encoding="utf-8")
        return import_ratings(study, tmp_path / "r.csv", **options)

    return import_text
