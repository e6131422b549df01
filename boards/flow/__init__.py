# SPDX-License-Identifier: Apache-2.0
"""Synthesis with Yosys, and place and route with nextpnr."""
