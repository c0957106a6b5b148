"""Kernels on graphs of roads, vessels and cracks."""
