"""Downloading results: what is published, its transfer, its checks, and the copies held."""
