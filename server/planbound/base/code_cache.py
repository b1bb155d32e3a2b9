"""What is the same in every call of the installed hook, in one file: its modules, and all else that they compile.

Finding over a hundred modules, and compiling their regular expressions and named tuples, would take most of a call.
Only text that stands in the installed files is stored. Any other may hold the words of a call.
"""

import collections
import marshal
import os
import re
import sys
import typing
from binascii import crc32
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

# Python has no public way to store what its own modules compile, so only the versions whose ways are known do.
_IS_KNOWN_PYTHON = sys.implementation.name == "cpython" and sys.version_info < (3, 14)

_values: dict[object, bytes] = {}


def stored(key: object, compute: Callable[[], Any]) -> Any:
    """A new copy of the value, which `marshal` must be able to write. The installed hook keeps it for later calls."""
    if key not in _values:
        _values[key] = marshal.dumps(compute())
    return marshal.loads(_values[key])


class CodeCache:
    """A finder and loader for a folder whose files never change. It learns which modules are used."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, "")
        self._path = os.path.join(folder, f"modules.{sys.implementation.cache_tag}-{sys.hexversion:x}")
        self._modules: dict[str, tuple[str, bytes]] = {}  # Each one's source file within the folder, and its code.
        self._values_read = 0
        self._loading = 0
        try:
            with open(self._path, "rb") as file:
                checksum, data = int.from_bytes(file.read(4)), file.read()
        except OSError:
            return
        if data and crc32(data) == checksum:
            self._modules, values = marshal.loads(data)
            _values.update(values)
            self._values_read = len(values)

    def reuse_compiled(self) -> None:
        """For a process that is the hook's alone, since it changes three modules of the standard library."""
        if not _IS_KNOWN_PYTHON:
            return

        def code_of(text: str, name: str = "<string>", mode: str = "eval") -> Any:
            return stored((text, name, mode), lambda: compile(text, name, mode, dont_inherit=True))

        # A named tuple compiles its constructor, and each of its annotations that is a string.
        vars(collections)["eval"] = lambda text, names: eval(code_of(text), names)
        vars(typing)["compile"] = code_of
        self._reuse_patterns(vars(re)["_compiler"])

    def _reuse_patterns(self, compiler: Any) -> None:
        translate, make = compiler.compile, compiler._sre.compile
        made: dict[object, tuple[object, ...]] = {}

        def make_and_note(text: object, flags: int, code: list[int], *groups: object) -> object:
            pattern = make(text, flags, code, *groups)
            made[pattern] = text, int(flags), list(map(int, code)), *groups
            return pattern

        def look_up_or_translate(text: str | bytes, flags: int = 0) -> object:
            key = text, int(flags)
            if key in _values or self._loading or _is_callers_constant(text):
                return make(*stored(key, lambda: made[translate(text, flags)]))
            return translate(text, flags)

        compiler.compile, compiler._sre.compile = look_up_or_translate, make_and_note

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        source = self._folder + self._modules[name][0]
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]  # `importlib.abc` is slow to import.
        if source.endswith(os.sep + "__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source, code = self._modules[module.__name__]
        module.__file__ = self._folder + source
        self._loading += 1
        try:
            exec(marshal.loads(code), vars(module))
        finally:
            self._loading -= 1

    def save(self) -> None:
        """Add what had to be found or compiled. If that fails, the next call is merely slower."""
        loaders = [getattr(module, "__loader__", None) for module in sys.modules.values()]
        ours = [each for each in loaders if isinstance(each, SourceFileLoader) and each.path.startswith(self._folder)]
        new = [each for each in ours if each.name not in self._modules]
        if not new and len(_values) == self._values_read:
            return
        try:
            for loader in new:
                if isinstance(code := loader.get_code(loader.name), CodeType):
                    self._modules[loader.name] = loader.path.removeprefix(self._folder), marshal.dumps(code)
            data = marshal.dumps((self._modules, _values))
            with open(self._path, "wb") as file:  # Half of it, or a mix of two writers', fails its checksum.
                file.write(crc32(data).to_bytes(4) + data)
        except OSError:
            return


def _is_callers_constant(text: str | bytes) -> bool:
    """Whether the code that called `re` has this very text as a literal, or as a name of its module."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals is vars(re):
        frame = frame.f_back
    return any(each is text for each in (*frame.f_code.co_consts, *frame.f_globals.values()))
