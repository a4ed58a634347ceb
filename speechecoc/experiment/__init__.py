"""Running a recipe: data, splits, training, evaluation and what is written."""
