# SPDX-License-Identifier: Apache-2.0
"""Prints each command's program, as elaboration of the real schedule gives it."""
