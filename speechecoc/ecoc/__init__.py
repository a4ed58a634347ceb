"""Multiclass classifiers from binary ones: code, learner, decoder, calibration."""
