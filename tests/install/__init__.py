"""Tests of the ways to install Skewer that docs/install.md gives."""
