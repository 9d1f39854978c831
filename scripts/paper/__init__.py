"""Reproduces "On the benefits of label preserving augmentations for self-supervised SAT solvers".

`paper.mk` runs these modules. `quoted.json` has the means that the paper prints.
"""
