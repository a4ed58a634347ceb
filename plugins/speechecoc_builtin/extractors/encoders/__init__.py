"""Pretrained networks as extractors."""
