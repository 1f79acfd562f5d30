"""Generated programs on tensors, with NumPy as their oracle. See docs/internals/testing.md."""
