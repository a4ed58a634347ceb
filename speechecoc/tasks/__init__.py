"""The three tasks. Each owns its rows, where they lie, its graph, and prediction with it."""
