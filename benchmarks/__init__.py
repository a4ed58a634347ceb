"""Speed and accuracy beside peers: ``python -m benchmarks [topic...]``."""
