"""How well adaptation works on the real corpus. Run `python -m benchmarks.adaptation --help`."""
