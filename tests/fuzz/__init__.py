"""Differential fuzzing of Skewer: see docs/internals/testing.md."""
