"""Measurements from a real experiment: reading their files, and fitting a model to them."""
