import sys

from kgkeras_cli.main import main

sys.exit(main())
