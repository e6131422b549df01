# SPDX-License-Identifier: Apache-2.0
"""`kemcore bench`: ML-KEM on the coprocessor against the CPU alone."""
