"""Loops as applications have them, in C and Fortran, most of which are parallel or just fail to be."""
