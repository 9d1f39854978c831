"""`python -m satlpa`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first, where a file beside a formula could shadow a module.
    first, package_parent = sys.path[0], os.path.dirname(os.path.dirname(__file__))
    if first != package_parent and os.path.isdir(first) and os.path.samefile(first, os.curdir):
        del sys.path[0]
    from satlpa.cli.main import main

    main()
