"""The layouts that rating tools export. Each module's `recognise` gives an Export, or None for another's table."""
