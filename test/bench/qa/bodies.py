"""For each file named, prints where a statement can go at the top of each function: its line and its indentation."""

import ast
import json
import sys


def bodies(path):
    with open(path, "rb") as source:
        tree = ast.parse(source.read())
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            statements = node.body[1:] if ast.get_docstring(node) is not None else node.body
            if statements and statements[0].lineno > node.lineno:
                first = statements[0]
                yield min(one.lineno for one in [first, *getattr(first, "decorator_list", [])]), first.col_offset


json.dump([list(bodies(path)) for path in sys.argv[1:]], sys.stdout)
