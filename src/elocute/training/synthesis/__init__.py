"""Synthetic speech whose phones are known."""
