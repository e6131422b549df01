# SPDX-License-Identifier: Apache-2.0
import contextlib

import pytest

from kemcore.errors import KemcoreError


@contextlib.contextmanager
def fails_with(status):
    """A negative test must fail for its own reason."""
    with pytest.raises(KemcoreError) as caught:
        yield
    assert caught.value.status == status
