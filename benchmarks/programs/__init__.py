"""Times unmodified programs with the plugin, without it, and with their own OpenMP."""
