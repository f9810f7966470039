"""Counting deaths, and comparing codes with the official ones."""
