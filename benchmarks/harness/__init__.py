"""What benchmarks and tests share: stand-ins, real processes and people at work in a browser."""
