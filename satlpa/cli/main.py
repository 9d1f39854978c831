"""The `satlpa` command: its subcommands, and the one place where errors become exit codes."""

import os
import signal
import sys
from typing import NoReturn

import click

from satlpa import __version__
from satlpa.cli.commands import Commands
from satlpa.common.errors import EXPECTED_ERRORS, UsageError, describe_error
from satlpa.common.progress import enable_logging, log
from satlpa.common.shutdown import skip_final_collection


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="satlpa")
def cli() -> None:
    """Generate, augment, solve and verify SAT and MaxSAT formulas.

    Formulas are read and written in the DIMACS formats CNF and WCNF (weighted CNF), so commands can
    be joined by pipes. Run satlpa COMMAND --help to see a command's options.

    \b
    Example:
      satlpa generate rand -n 100 -m 400 | satlpa augment | satlpa solve
    """


def run(arguments: list[str] | None = None) -> int:
    """Run the command line `arguments`, by default `sys.argv[1:]`, and return the exit code."""
    enable_logging()
    try:
        code = cli.main(arguments, "satlpa", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        log.error("%s", " ".join(error.format_message().split()))
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        log.error("interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:  # The reader closed the pipe, as `head` does.
        return 1
    except EXPECTED_ERRORS as error:
        log.error("%s", describe_error(error))
        return 2 if isinstance(error, UsageError) else 1
    return int(code or 0)


def main() -> NoReturn:
    """The entry point."""
    # SystemExit unwinds the stack, which deletes temporary output files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if sys.stdout is None:  # Closed by the shell. Writing to this fails as it should.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    code = run()
    try:
        sys.stdout.flush()
    except OSError:  # Already reported. Python must not try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    skip_final_collection()
    sys.exit(code)
