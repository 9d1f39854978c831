import pytest

from satlpa.augmentations.settings import KEYWORDS


def parse_flags(section):
    return {line.split()[0] for line in section.splitlines() if line.startswith("  -")}


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("augment", []),
        ("train", ["augmented"]),
        *(
            (command, ["unguided", "project_only", "augment_first"])
            for command in ("solve", "optimize", "bench")
        ),
    ],
)
def test_augmentation_options_come_last_under_their_own_heading(satlpa, command, more):
    own, augmenting = satlpa(command, "--help").out.split("\nAugmentation options:\n")
    expected = {"--" + name.replace("_", "-") for name in ("preset", *KEYWORDS, *more)}
    assert parse_flags(augmenting) & (expected | {"--seed", "--json", "-h,"}) == expected
    assert parse_flags(own) >= {"--seed", "--json", "-h,"}
    assert parse_flags(own).isdisjoint(expected)


def test_g2sat_does_not_offer_to_read_weights_that_it_would_refuse(satlpa):
    offered = parse_flags(satlpa("generate g2sat --help").out)
    assert ("--format" in offered, "--maxsat" in offered) == (True, False)


def test_a_repeated_option_that_takes_one_value_is_named(satlpa):
    code, out, err = satlpa("generate rand -n 5 -m 9 -m 3 --seed 1 --force --force")
    assert (code, "p cnf 5 3" in out) == (0, True)
    assert err.splitlines()[0].endswith("--clauses takes one value, so only the last is used: 3")
    assert err.count("takes one value") == 1
