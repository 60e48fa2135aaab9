"""From evidence to results: equations, intervals, the judge audit, exports and releases."""
