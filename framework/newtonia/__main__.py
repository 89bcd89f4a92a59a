"""`python -m newtonia` is the `newtonia` command."""

from newtonia.cli import main

if __name__ == "__main__":
    main()
