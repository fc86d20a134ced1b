"""What a problem and an answer are. Nothing here searches, and nothing here uses Z3."""

# ruff: noqa: F403
from .certificates import *
from .classes import *
from .deadline import *
from .errors import *
from .files import *
from .formulas import *
from .results import *
from .table import *
from .triangles import *
from .values import *
from .version import *
