"""The `weighted-means` aggregator: Equation 1, and every protocol whose figures are means and shares."""
