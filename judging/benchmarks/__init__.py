"""Scorers and judge views for the benchmarks other than HumDial's two tracks."""
