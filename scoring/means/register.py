from challenge import registry

registry.aggregators.add("weighted-means", "scoring.means.aggregator:WeightedMeans")
