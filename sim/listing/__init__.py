"""Prints each command's program, as elaboration of the real schedule gives it."""
