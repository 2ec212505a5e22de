"""Subjects, predicates and objects, each with the time in which it held."""
