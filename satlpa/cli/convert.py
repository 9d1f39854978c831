"""`satlpa convert`."""

import click

from satlpa.cli import options
from satlpa.common.errors import add_error_context, require
from satlpa.common.progress import log


@click.command()
@click.argument("path", type=options.PATH, default="-")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="-",
    show_default="standard output",
    help="Write to this file. Its suffix chooses the format and the compression.",
)
@click.option(
    "--to",
    "output_format",
    type=click.Choice(["cnf", "wcnf", "opb", "knf", "cnf+", "wcnf+"]),
    help="Write this format, whatever the suffix of the output.",
)
@options.format
def convert(path: str, output: str, output_format: str | None, format: str | None) -> None:
    """Translate a formula or a constraint model into another format.

    PATH is a file of CNF, WCNF, OPB, KNF, CNF+ or WCNF+. Without PATH, standard input is read.

    The variables keep their numbers, and auxiliary variables follow them. No constraint is dropped,
    so a problem with an objective needs wcnf, wcnf+ or opb. WCNF has no negative costs: a comment
    records the offset between its cost and the objective, and converting back restores it.

    \b
    Examples:
      satlpa convert model.opb -o model.wcnf
      satlpa convert model.knf --to cnf | cadical | satlpa verify model.knf
    """
    from satlpa.analysis.sources import format_copy_note, has_stated_source
    from satlpa.formats.conversion import convert_problem, get_recorded_offset
    from satlpa.formats.problems import format_problem
    from satlpa.formats.reader import get_suffix_format, read_problem
    from satlpa.runtime.files.inputs import Input
    from satlpa.runtime.files.outputs import check_outputs
    from satlpa.runtime.files.streams import get_display_name, open_output

    output_format = output_format or get_suffix_format(output) or ""
    require(output_format, "give --to, or an output whose suffix names a format, such as .wcnf")
    check_outputs([Input(path, path)], output)
    problem = read_problem(path, format)
    with add_error_context(get_display_name(path)):
        converted = convert_problem(problem, output_format)
        comments = [*converted.comments, f"satlpa convert: to {output_format}"]
        comments += [] if has_stated_source(comments) else [format_copy_note(problem)]
        with open_output(output) as stream:
            stream.writelines(format_problem(converted.with_comments(comments)))
    if cost_offset := get_recorded_offset(converted):
        log.info("the objective is the cost of the output plus %d", cost_offset)
