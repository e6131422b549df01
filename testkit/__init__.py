# SPDX-License-Identifier: Apache-2.0
"""What the tests of several parts share. It may use the product, and no part's tests."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
