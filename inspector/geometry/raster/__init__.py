"""Kernels on masks and label images."""
