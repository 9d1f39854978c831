"""The experiments of G2SAT's slides, on a directory of real formulas. `g2sat.mk` runs them."""
