"""The paper's five distributions."""

from typing import Any, NamedTuple

import satlpa


class Distribution(NamedTuple):
    title: str
    family: str
    """Also the name of its augmentation preset, and of the model that is trained for it."""
    parameters: dict[str, Any]

    def draw(self, seed: int, index: int) -> satlpa.Formula:
        return satlpa.generate(self.family, seed=seed, index=index, **self.parameters)


DISTRIBUTIONS = {
    "rand3": Distribution("rand3(100, 430)", "rand", {"n": 100, "m": 430}),
    "domset3": Distribution("domset3(15, 0.3)", "domset", {"k": 3, "nodes": 15, "p": 0.3}),
    "kclique3": Distribution("kclique3(15, 0.2)", "kclique", {"k": 3, "nodes": 15, "p": 0.2}),
    "domset4": Distribution("domset4(12, 0.2)", "domset", {"k": 4, "nodes": 12, "p": 0.2}),
    "kclique3-sparse": Distribution(
        "kclique3(20, 0.05)", "kclique", {"k": 3, "nodes": 20, "p": 0.05}
    ),
}
MAIN = ("rand3", "domset3", "kclique3")
"""Those of Table 1. Each family's model is trained on one of them."""
ADDITIONAL = ("domset4", "kclique3-sparse")
