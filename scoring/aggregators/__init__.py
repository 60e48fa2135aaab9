"""Each aggregator turns a snapshot of the evidence into results. Nothing here needs Django."""
