"""Where a repository defines a function."""

import ast
import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validation_assets.records.errors import InputError

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Definition:
    file: Path
    """From the repository's folder."""
    name: str
    line: int = 0
    """Where the interpreter says that the `def` or its first decorator stands; 0 if it was not asked."""

    def node_in(self, module: ast.Module) -> Function | None:
        for node in ast.walk(module):
            if isinstance(node, Function) and node.name == self.name.rpartition(".")[2]:
                first = min(part.lineno for part in (node, *node.decorator_list))
                if self.line in (0, first):
                    return node
        return None

    def wrap(self, folder: Path, wrapper: str) -> None:
        """Rewrite the source, so that every way of importing it meets `wrapper`, an expression."""
        path = folder / self.file
        source = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        lines = source.splitlines(keepends=True)
        if node := self.node_in(ast.parse(source)):
            # Innermost, so that a decorator that registers or caches the function keeps the stand-in.
            indent = lines[node.lineno - 1][: node.col_offset]
            lines.insert(node.lineno - 1, indent + f"@({wrapper})\n".encode())
        else:
            lines.append(f"\n{self.name} = ({wrapper})({self.name})\n".encode())
        path.unlink()  # it may be a link to the user's own file
        path.write_bytes(b"".join(lines))


def locate(import_path: str, files: Sequence[str]) -> tuple[Path, Definition]:
    """The folder that `module:name` is imported from, and the module's file, among a repository's `files`."""
    module, _, name = import_path.partition(":")
    stem = module.replace(".", "/")
    found = [
        (file.removesuffix(ending), file)
        for ending in (f"{stem}/__init__.py", f"{stem}.py")
        for file in files
        if file == ending or file.endswith(f"/{ending}")
    ]
    if not found:
        raise InputError(f'"{import_path}" is not in the repository: git tracks no file {stem}.py.')
    root, file = min(found, key=lambda pair: (pair[0].count("/"), pair[0] != "src/"))
    return Path(root), Definition(Path(file), name)
