"""Families of tasks. Each has its own tasks, grader, oracle and mutants."""
