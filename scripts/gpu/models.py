"""The time to a model of hard formulas: the descent alone on the GPU, and on all cores."""

from argparse import Namespace

from scripts.gpu import formulas
from scripts.measure import print_table
from scripts.studies.race import compute_par2, format_par2
from scripts.studies.runners import create_satlpa_runner

FAMILIES = {
    "3-SAT, 2,000 variables, ratio 4.2": lambda i: formulas.generate_random(2000, 4.2, 3, i),
    "5-SAT, 250 variables, ratio 20": lambda i: formulas.generate_random(250, 20, 5, i),
    "7-SAT, 90 variables, ratio 85": lambda i: formulas.generate_random(90, 85, 7, i),
    "4-colouring, 300 nodes": lambda i: formulas.generate_coloring(300, 8.6, 4, i),
    "van der Waerden (3, 16), 237": lambda _: formulas.encode_van_der_waerden(237, 3, 16),
    "Pythagorean triples, 7,000": lambda _: formulas.encode_pythagorean_triples(7000),
}


def run_study(options: Namespace) -> None:
    runners, rows = (
        [create_satlpa_runner(device="cuda"), create_satlpa_runner(device="cpu", threads=0)],
        [],
    )
    for name, generate in FAMILIES.items():
        cases = [(generate(index), options.seconds, index) for index in range(options.count)]
        gpu, cpu = ([run(*case) for case in cases] for run in runners)
        ratio = compute_par2(cpu, options.seconds) / compute_par2(gpu, options.seconds)
        rows.append(
            [name, format_par2(gpu, options.seconds), format_par2(cpu, options.seconds), ratio]
        )
    title = f"PAR-2 at {options.seconds:g} s (runs solved, of {options.count})"
    print_table(title, ["formulas", "GPU", "all cores", "ratio"], rows)
