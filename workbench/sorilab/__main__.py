"""`python -m sorilab` is the `sorilab` command."""

import sys

from sorilab.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
