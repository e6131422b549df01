# SPDX-License-Identifier: Apache-2.0
"""Simulates the netlist that Yosys makes for an ECP5 board."""
