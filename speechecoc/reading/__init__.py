"""The toolkit for readers of label files and transcripts."""
