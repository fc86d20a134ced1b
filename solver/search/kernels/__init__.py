"""The inner loops, in the part of Python that Numba compiles. Only ``build`` runs this code."""
