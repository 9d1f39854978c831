"""Decimation by surveys (Braunstein, Mézard and Zecchina, 2005), for huge random formulas."""
