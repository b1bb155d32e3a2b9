"""The compiled modules of the installed hook in one file, which spares each call from finding over a hundred."""

import marshal
import os
import sys
from binascii import crc32
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType


class CodeCache:
    """A finder and loader for a folder whose files never change. It learns which modules are used."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, "")
        self._path = os.path.join(folder, f"modules.{sys.implementation.cache_tag}-{sys.hexversion:x}")
        self._modules: dict[str, tuple[str, bytes]] = {}  # Each one's source file within the folder, and its code.
        try:
            with open(self._path, "rb") as file:
                checksum, data = int.from_bytes(file.read(4)), file.read()
        except OSError:
            return
        if data and crc32(data) == checksum:
            self._modules = marshal.loads(data)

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
        exec(marshal.loads(code), vars(module))

    def save(self) -> None:
        """Add the modules that had to be found. If that fails, the next call is merely slower."""
        loaders = [getattr(module, "__loader__", None) for module in sys.modules.values()]
        ours = [each for each in loaders if isinstance(each, SourceFileLoader) and each.path.startswith(self._folder)]
        if not (new := [each for each in ours if each.name not in self._modules]):
            return
        try:
            for loader in new:
                if isinstance(code := loader.get_code(loader.name), CodeType):
                    self._modules[loader.name] = loader.path.removeprefix(self._folder), marshal.dumps(code)
            data = marshal.dumps(self._modules)
            with open(self._path, "wb") as file:  # Half of it, or a mix of two writers', fails its checksum.
                file.write(crc32(data).to_bytes(4) + data)
        except OSError:
            return
