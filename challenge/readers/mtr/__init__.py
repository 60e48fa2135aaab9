"""MTR-DuplexBench's layout. An item is one round of one dialogue, or one user turn of a recording."""
