"""The compiled modules of the installed hook in one file, which spares each call from finding over a hundred.

The file also has the regular expressions that those modules compile as they load, which would take an eighth of a call.
"""

import marshal
import os
import re
import sys
from binascii import crc32
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

# Python has no public way to store a compiled expression, so only the versions whose way is known take this one.
_STORES_PATTERNS = sys.implementation.name == "cpython" and sys.version_info < (3, 14)


class CodeCache:
    """A finder and loader for a folder whose files never change. It learns which modules are used."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, "")
        self._path = os.path.join(folder, f"modules.{sys.implementation.cache_tag}-{sys.hexversion:x}")
        self._modules: dict[str, tuple[str, bytes]] = {}  # Each one's source file within the folder, and its code.
        self._patterns: dict[tuple[str | bytes, int], tuple[object, ...]] = {}  # What the engine makes each one from.
        self._has_new_patterns = False
        self._loading = 0
        try:
            with open(self._path, "rb") as file:
                checksum, data = int.from_bytes(file.read(4)), file.read()
        except OSError:
            return
        if data and crc32(data) == checksum:
            self._modules, self._patterns = marshal.loads(data)

    def reuse_patterns(self) -> None:
        """Only what a module compiles as it loads is stored. Any other expression may hold the words of a call."""
        if not _STORES_PATTERNS:
            return
        compiler: Any = vars(re)["_compiler"]
        translate, make = compiler.compile, compiler._sre.compile
        made: dict[object, tuple[object, ...]] = {}

        def make_and_note(text: object, flags: int, code: list[int], *groups: object) -> object:
            pattern = make(text, flags, code, *groups)
            made[pattern] = text, int(flags), list(map(int, code)), *groups
            return pattern

        def look_up_or_translate(text: str | bytes, flags: int = 0) -> object:
            if known := self._patterns.get((text, flags)):
                return make(*known)
            pattern = translate(text, flags)
            if self._loading:
                self._patterns[text, int(flags)], self._has_new_patterns = made[pattern], True
            return pattern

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
        """Add the modules that had to be found. If that fails, the next call is merely slower."""
        loaders = [getattr(module, "__loader__", None) for module in sys.modules.values()]
        ours = [each for each in loaders if isinstance(each, SourceFileLoader) and each.path.startswith(self._folder)]
        new = [each for each in ours if each.name not in self._modules]
        if not new and not self._has_new_patterns:
            return
        try:
            for loader in new:
                if isinstance(code := loader.get_code(loader.name), CodeType):
                    self._modules[loader.name] = loader.path.removeprefix(self._folder), marshal.dumps(code)
            data = marshal.dumps((self._modules, self._patterns))
            with open(self._path, "wb") as file:  # Half of it, or a mix of two writers', fails its checksum.
                file.write(crc32(data).to_bytes(4) + data)
        except OSError:
            return
