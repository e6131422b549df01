"""`kemcore bench`: ML-KEM on the coprocessor against the CPU alone."""
