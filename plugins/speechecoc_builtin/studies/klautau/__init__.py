"""Klautau, Jevtic and Orlitsky, "Combined binary classifiers with applications to speech
recognition" (2002)."""
