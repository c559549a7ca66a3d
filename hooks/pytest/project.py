"""Tells the project's files from all others, and names the functions in them."""

import sys
from inspect import CO_OPTIMIZED

# By name, since tests replace what `os.path` holds and then count the calls.
from os.path import abspath, isfile, realpath
from types import CodeType

FOREIGN_FOLDERS = {"site-packages", "dist-packages", "__pycache__", ".pytest_cache", ".git"}


class Project:
    def __init__(self, root):
        self._root = root + "/"
        prefixes = (realpath(one) + "/" for one in (sys.prefix, sys.base_prefix))
        # An environment may lie inside the project, as .venv does.
        self._environments = tuple(one for one in prefixes if not self._root.startswith(one))
        self._sources = {}

    def path_of(self, name):
        """The path from the root, or None for what is not the project's."""
        absolute = abspath(name) + "/"
        if not absolute.startswith(self._root) or absolute.startswith(self._environments):
            return None
        path = absolute[len(self._root) : -1] or "."
        return path if FOREIGN_FOLDERS.isdisjoint(path.split("/")) else None

    def source_of(self, filename):
        """The same for the file name in a code object, which may be a link, or name no file at all."""
        if filename not in self._sources:
            is_file = "/site-packages/" not in filename and isfile(filename)
            self._sources[filename] = self.path_of(realpath(filename)) if is_file else None
        return self._sources[filename]


def functions_in(code, scope=(), enclosing=None):
    """Yields each code object under a module's, with the dotted name of the innermost `def` that holds it.

    The name is None outside any. `edits` gives the same names to the same functions.
    """
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            is_named = not inner.co_name.startswith("<")
            inner_scope = (*scope, inner.co_name) if is_named else scope
            name = ".".join(inner_scope) if is_named and inner.co_flags & CO_OPTIMIZED else enclosing
            yield inner, name
            yield from functions_in(inner, inner_scope, name)
