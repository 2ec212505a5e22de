"""`mem prime`: a first memory of a project, made without a model."""
