# SPDX-License-Identifier: Apache-2.0
"""`make profile`: what each unit does in each cycle of an operation."""
