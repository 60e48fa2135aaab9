"""What benchmarks and tests share: stand-ins for judges and live systems, and people at work in a real browser."""
