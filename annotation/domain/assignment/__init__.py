"""Which clip a rater gets next."""
