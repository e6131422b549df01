"""`make profile`: what each unit does in each cycle of an operation."""
