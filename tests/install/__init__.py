"""Tests of the ways to install Skewer that docs/guides/install.md gives."""
