# SPDX-License-Identifier: Apache-2.0
import os

import pytest


def missing(reason):
    """A user may lack an optional input. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
