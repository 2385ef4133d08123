import sys

from rulecut.cli import main

if __name__ == "__main__":
    sys.exit(main())
