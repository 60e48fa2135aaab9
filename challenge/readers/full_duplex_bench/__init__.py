"""Full-Duplex-Bench's layout: one folder for each sample, in which the system's output lies beside the input."""
