"""Tables as downloads."""

import io
from collections.abc import Sequence

from django.http import FileResponse, Http404

from challenge.common.tables.writer import Sheet, write_csv, write_xlsx


def serve_sheets(sheets: Sequence[Sheet], stem: str, suffix: str) -> FileResponse:
    """A CSV file holds the first sheet alone."""
    data = io.BytesIO()
    if suffix == "csv":
        write_csv(data, sheets[0])
    elif suffix == "xlsx":
        write_xlsx(data, sheets)
    else:
        raise Http404
    data.seek(0)
    return FileResponse(data, as_attachment=True, filename=f"{stem}.{suffix}")
