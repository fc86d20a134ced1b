"""Everything that a learner can reach but does not own, watched for changes.

That is the globals that its code names, class attributes, closures, default arguments, its options,
the policy class and the global random generators. Libraries are taken to hold no state for it.
"""

import dis
import functools
import importlib
import io
import logging
import pickle
import random
import re
import sys
import sysconfig
import types
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import numpy as np

from eluder.spec import Blueprint, LearnerError, PolicyClass

SHARED_TYPES = (
    *(type, types.ModuleType, Enum, logging.Logger, re.Pattern, PurePath, np.dtype, np.ufunc),
    *(type(np.sum), types.MethodDescriptorType, type(functools.cache(len)), PolicyClass),
)
"""Objects that copies of a learner share."""

_CONSTANTS = (str, int, float, bytes, complex, Fraction, range, type(None), np.generic)
_SENTINELS = (tuple, float)
_LIBRARY_PATHS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_AMBIENT_NAMES = {"random", "secrets", "uuid", "time", "datetime", "os", "open", "pathlib", "Path"}
_AMBIENT_CALLS = re.compile(
    r"urandom|getrandom|open|now|utcnow|today|(time|monotonic|perf_counter|process_time)(_ns)?"
)
_LARGE = 2000
_PERIOD = 257

_Probe = tuple[str, Callable[[], object], object]


@functools.lru_cache(maxsize=1024)
def slots_of(kind: type) -> dict[str, Any]:
    """The slots of a class and its bases, under names that no attribute can have."""
    return {
        f"{depth}.{name}": member
        for depth, base in enumerate(kind.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    }


class Outside:
    def __init__(self, blueprint: Blueprint) -> None:
        self.shared: dict[int, Any] = {}
        self._quick: list[_Probe] = []
        self._slow: list[_Probe] = []
        self._walked: set[tuple[int, object]] = set()
        self._checks = 0
        self._ambient = False
        self._own_package = str(getattr(blueprint.factory, "__module__", "")).partition(".")[0]
        self.foreign = self._own_package != "eluder"
        if self.foreign:  # ours never draw from these, but other threads may
            self._watch("the global generator of random", random.getstate, _LARGE)
            self._watch(
                "NumPy's global generator", lambda: pickle.dumps(np.random.get_state()), _LARGE
            )
        self.include(blueprint.policy_class, "the policy class")
        self.include(blueprint.factory, blueprint.name)
        for name, value in blueprint.options.items():
            self.include(value, f"its option {name}")
        self.landmarks = {key for key, value in self.shared.items() if type(value) in _SENTINELS}
        """Immutable values that a learner may recognise by identity, as in ``x is math.inf``."""

    def check(self, *, thorough: bool = False) -> None:
        """Small things are compared after every call, and large ones often and at the end."""
        self._checks += 1
        due = thorough or self._checks < 50 or self._checks % _PERIOD == 0
        for name, read, before in self._quick + self._slow if due else self._quick:
            try:
                same = read() == before
            except LearnerError:
                raise
            except (ValueError, RuntimeError):  # an array was replaced
                same = False
            if not same:
                advice = "take the keyword rng" if "generator" in name else "keep its state on self"
                raise LearnerError(
                    f"the learner changes state outside itself ({name}), so it cannot be "
                    f"checked; {advice}"
                )

    @contextmanager
    def _no_ambient_calls(self) -> Iterator[None]:
        used: list[str] = []

        def profile(frame: types.FrameType, event: str, called: Any) -> None:
            if event == "c_call" and _AMBIENT_CALLS.fullmatch(called.__name__):
                if not frame.f_globals.get("__name__", "").startswith(("logging", "importlib")):
                    used.append(called.__name__)
            elif frame.f_code is random.Random.seed.__code__ and frame.f_locals["a"] is None:
                used.append("random.Random")

        previous = sys.getprofile()
        sys.setprofile(profile)
        try:
            yield
        finally:
            sys.setprofile(previous)
        if used:
            raise LearnerError(
                f"the learner calls {used[0]}(), so it depends on the clock, a file or its own "
                "random generator, and cannot be checked; for chance, take the keyword rng"
            )

    def call(self, function: Callable[[], Any]) -> Any:
        """Run a piece of the learner, and make sure that it kept to itself."""
        if self._ambient:
            with self._no_ambient_calls():
                result = function()
        else:
            result = function()
        self.check()
        return result

    def _watch(self, name: str, read: Callable[[], object], size: int = 1) -> None:
        (self._slow if size >= _LARGE else self._quick).append((name, read, read()))

    def _is_users(self, module_name: object) -> bool:
        package = str(module_name).partition(".")[0]
        if package in ("eluder", *sys.stdlib_module_names):
            return False
        path = getattr(sys.modules.get(package), "__file__", None) or ""
        return package == self._own_package or not path.startswith(_LIBRARY_PATHS)

    def include(self, value: Any, name: str = "") -> None:
        """Share ``value`` among copies of the learner, and watch all that it leads to."""
        if id(value) in self.shared:
            return
        pending = [(value, name or getattr(value, "__name__", type(value).__name__))]
        while pending:
            value, name = pending.pop()
            kept = type(value) in _SENTINELS or type(value) not in _CONSTANTS
            if kept and id(value) not in self.shared:
                self.shared[id(value)] = value
                pending += self._follow(value, name)

    def _follow(self, value: Any, name: str) -> list[tuple[Any, str]]:
        """Start watching one object, and return those that it holds."""
        origin = getattr(value, "__module__", None) if callable(value) else None
        self._ambient |= not _AMBIENT_NAMES.isdisjoint(str(origin).split(".")) or origin == "posix"
        if isinstance(value, io.StringIO | io.BytesIO) and not value.closed:
            self._watch(name, lambda: (value.tell(), value.getvalue()), _LARGE)
        if isinstance(value, (types.ModuleType, logging.Logger, io.IOBase, *_CONSTANTS)):
            return []
        if isinstance(value, PolicyClass):
            return self._follow_class_of_policies(value, name)
        if isinstance(value, type):
            users = self._is_users(value.__module__)
            bases = [(base, base.__name__) for base in value.__bases__]
            return self._attributes(vars(value), f"{value.__name__}.") + bases if users else []
        if isinstance(value, types.FunctionType):
            return self._follow_function(value) if self._is_users(value.__module__) else []
        held: list[Any] = []
        if isinstance(value, np.ndarray):
            self._watch(name, value.tobytes, value.nbytes // 8)
            held = list(value.flat) if value.dtype.hasobject else []
        elif isinstance(value, dict | weakref.WeakKeyDictionary):
            self._watch(name, lambda: list(value.items()), len(value))
            held = [*value, *value.values()]
        elif isinstance(value, list | set | deque | bytearray):
            self._watch(name, lambda: list(value), len(value))
            held = list(value)
        elif isinstance(value, tuple | frozenset):
            held = list(value)
        elif isinstance(value, types.MethodType | types.BuiltinMethodType):
            held = [value.__self__, getattr(value, "__func__", None)]
        elif isinstance(value, staticmethod | classmethod):
            held = [value.__func__]
        elif isinstance(value, property):
            held = [value.fget, value.fset]
        elif isinstance(value, functools.partial):
            held = [value.func, value.args, value.keywords]
        elif isinstance(value, functools._lru_cache_wrapper):
            if self._is_users(value.__module__):
                self._watch(f"the cache of {name}", value.cache_info)
        elif isinstance(value, random.SystemRandom):
            self._ambient = True
        elif isinstance(
            value, Iterator | random.Random | np.random.Generator | np.random.RandomState
        ):
            self._watch_opaque(value, name)
        elif isinstance(value, ContextVar):
            self._watch(name, lambda: [_current(value)])
            held = [_current(value)]
        elif isinstance(value, types.MappingProxyType):
            self._watch(name, lambda: list(value.items()), len(value))
            held = list(value.values())
        else:
            with suppress(TypeError, ValueError):  # an array.array, a ctypes value or the like
                self._watch(name, lambda: bytes(memoryview(value)), memoryview(value).nbytes // 8)
        return [(item, name) for item in [*held, type(value)]] + self._own_attributes(value, name)

    def _watch_opaque(self, value: object, name: str) -> None:
        try:
            kind = "the iterator" if isinstance(value, Iterator) else "the random generator"
            self._watch(f"{kind} {name}", lambda: pickle.dumps(value), _LARGE)
        except Exception:
            raise LearnerError(
                f"the learner uses {name}, a {type(value).__name__} outside itself whose state is "
                "hidden, so it cannot be checked; keep its state on self"
            ) from None

    def _own_attributes(self, value: object, name: str) -> list[tuple[Any, str]]:
        held = []
        kind: Any = type(value)
        if slots := slots_of(kind):
            names = [slot.__name__ for slot in slots.values()]
            self._watch(name, lambda: [getattr(value, slot, None) for slot in names])
            held = [(getattr(value, slot, None), f"{name}.{slot}") for slot in names]
        if isinstance(attributes := getattr(value, "__dict__", None), dict):
            held += self._attributes(attributes, f"{name}.")
        return held

    def _attributes(self, namespace: Mapping[str, Any], prefix: str) -> list[tuple[Any, str]]:
        ignored = (
            "__slotnames__",
            "__warningregistry__",
            "__annotations__",
            "__dataclass_fields__",
        )
        self._watch_namespace(namespace, prefix, lambda key: key in ignored)
        return [(item, f"{prefix}{key}") for key, item in namespace.items() if key not in ignored]

    def _watch_namespace(
        self, namespace: Mapping[str, Any], prefix: str, ignore: Callable[[str], bool]
    ) -> None:
        before = dict(namespace)

        def changed() -> list[str]:
            try:
                if namespace == before:
                    return []
            except ValueError:  # an array was replaced
                pass
            keys = [
                k
                for k in {*namespace, *before}
                if namespace.get(k, self) is not before.get(k, self)
            ]
            for key in keys:
                if not ignore(key):
                    raise LearnerError(
                        f"the learner changes state outside itself ({prefix}{key}), so it cannot "
                        "be checked; keep its state on self"
                    )
            before.clear()
            before.update(namespace)
            return []

        self._watch(prefix, changed)

    def _follow_class_of_policies(self, policies: PolicyClass, name: str) -> list[tuple[Any, str]]:
        def is_cache(key: str) -> bool:
            return isinstance(getattr(type(policies), key, None), functools.cached_property)

        attributes = vars(policies)
        self._watch_namespace(attributes, f"{name}'s ", is_cache)
        public = [key for key in attributes if not key.startswith("_") and not is_cache(key)]
        frozen = [k for k in public if isinstance(attributes[k], np.ndarray)]
        for key in frozen:
            self.shared[id(attributes[key])] = attributes[key]
            if attributes[key].size < 10**5 or attributes[key].flags.writeable:
                self._watch(f"{name}'s {key}", attributes[key].tobytes, _LARGE)
        return [(attributes[key], f"{name}'s {key}") for key in public if key not in frozen]

    def _follow_function(self, function: types.FunctionType) -> list[tuple[Any, str]]:
        name = function.__qualname__
        self.include_code(function.__code__, function.__globals__)
        held = [(function.__defaults__, f"a default argument of {name}")]
        held += [(function.__kwdefaults__, f"a default argument of {name}")]  # type: ignore[list-item]
        for variable, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if cell != types.CellType():
                self.shared[id(cell)] = cell
                self._watch(f"the variable {variable}", functools.partial(_contents, cell))
                held.append((cell.cell_contents, f"the variable {variable}"))
        return held + self._attributes(vars(function), f"{name}.")

    def include_code(self, code: types.CodeType, namespace: dict[str, Any]) -> None:
        """Watch the globals that ``code`` names, also through the modules that it names."""
        if (id(namespace), code) in self._walked or not self._is_users(namespace.get("__name__")):
            return
        self._walked.add((id(namespace), code))
        codes, names, modules = [code], set[str](), []
        for part in codes:
            names.update(part.co_names)
            codes += [const for const in part.co_consts if isinstance(const, types.CodeType)]
            for instruction in dis.get_instructions(part):
                if instruction.opname == "IMPORT_NAME":
                    with suppress(ImportError, ValueError):
                        modules.append(importlib.import_module(instruction.argval))
        self._ambient |= not _AMBIENT_NAMES.isdisjoint(names)
        if "globals" in names:
            names.update(key for key in namespace if not key.startswith("_"))
        namespaces = [namespace, *map(vars, modules)]
        for space in namespaces:
            self._watch_globals(space, names)
            for key in names & space.keys():
                value = space[key]
                if isinstance(value, types.ModuleType):
                    self._ambient |= value.__name__.rpartition(".")[2] in _AMBIENT_NAMES
                    if not any(vars(value) is known for known in namespaces):
                        namespaces.append(vars(value))
                elif space.get("__name__") != "sys":
                    self.include(value, f"the global {key}")

    def _watch_globals(self, space: dict[str, Any], names: set[str]) -> None:
        if self._is_users(space.get("__name__")):
            if (id(space), None) not in self._walked:
                self._walked.add((id(space), None))
                self._watch_namespace(space, "the global ", lambda key: key.startswith("__"))
            return
        keys = sorted(names)

        def read() -> list[object]:  # a submodule may load late
            return [None if type(v) is types.ModuleType else v for v in map(space.get, keys)]

        self._watch(f"an attribute of {space.get('__name__')}", read)


def _current(variable: ContextVar[object]) -> object:
    with suppress(LookupError):
        return variable.get()
    return None


def _contents(cell: types.CellType) -> list[object]:
    return [cell.cell_contents]
