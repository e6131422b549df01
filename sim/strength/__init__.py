# SPDX-License-Identifier: Apache-2.0
"""How strong the tests of the RTL are: `make coverage` and `make mutation`."""
