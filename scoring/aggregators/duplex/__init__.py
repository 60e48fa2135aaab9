"""The `duplex` aggregator: Equation 2, and the diagnostics beside it."""
