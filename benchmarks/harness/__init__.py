"""What benchmarks and tests share: a stand-in judge, and people at work in a real browser."""
