# SPDX-License-Identifier: Apache-2.0
import sys

from kemcore.cli import main

sys.exit(main())
