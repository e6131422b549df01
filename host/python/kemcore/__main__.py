import sys

from kemcore.cli import main

sys.exit(main())
