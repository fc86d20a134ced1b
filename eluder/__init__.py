"""Exact eluder dimensions, worst-case environments and verified learners that know when to ask."""

from pathlib import Path

_here = Path(__file__).parent
if not (_here / "spec").is_dir():  # in a checkout the four folders sit beside this one
    __path__.append(str(_here.parent))
