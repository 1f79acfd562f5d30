"""Differential fuzzing of Skewer: see docs/testing.md."""
