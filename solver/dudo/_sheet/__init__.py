"""A one-page guide that a beginner can follow."""
