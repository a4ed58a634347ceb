"""From recordings and their transcripts to words and phones with times."""
