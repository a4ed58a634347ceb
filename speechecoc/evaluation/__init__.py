"""``evaluate``: a stored model on another labelled corpus."""
