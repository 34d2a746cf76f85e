"""`python -m fuzznet_rules` is the `fuzznet` command."""

from fuzznet_rules.cli.main import main

if __name__ == "__main__":
    main()
