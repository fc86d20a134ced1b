"""What a problem and an answer are. Nothing here searches, and nothing here uses Z3."""

# ruff: noqa: F403
from .accuracy import *
from .certificates import *
from .classes import *
from .deadline import *
from .environment import *
from .errors import *
from .families import FAMILIES as FAMILIES
from .files import *
from .formulas import *
from .kwik import *
from .learner import *
from .mdp import MDP as MDP
from .noise import *
from .reports import *
from .results import *
from .table import *
from .table_files import *
from .triangles import *
from .values import *
from .version import *
from .world import *
from .worlds import *
