#!/usr/bin/env python3
"""Becomes build/bin/kemcore, and runs the package in build/python."""

import runpy
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
runpy.run_module("kemcore", run_name="__main__")
