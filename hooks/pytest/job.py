"""The job that rlcr-check gives, and the report that each process writes beside it, one event on each line."""

import os
import sys
from json import dumps, load
from pathlib import PurePath
from zlib import crc32

from .project import Project

VARIABLE = "RLCR_PYTEST_JOB"


def with_folders(files):
    return {*files, *(str(folder) for one in files for folder in PurePath(one).parents)}


class Job:
    def __init__(self):
        with open(os.environ[VARIABLE], encoding="utf-8") as source:
            given = load(source)
        self.project = Project(given["root"])
        self.packages = sorted({one for one in sys.path if one.endswith("-packages") and os.path.isdir(one)})
        self.environment = "%08x" % crc32(ascii([sys.version, self.packages, os.environ["PYTEST_ADDOPTS"]]).encode())
        # What was recorded with another interpreter, or other options, says nothing of this one.
        holds = given["environment"] == self.environment
        self.skipped = set(given["skipped"] if holds else ())
        self.carried = {path: set(names) for path, names in given["carried"] if holds}
        #: The test files to run, and the folders above them. None where pytest is to find them all.
        self.wanted = with_folders(given["files"]) if holds and given["files"] else None
        #: The files to give to pytest in place of its own choice, if any.
        self.paths = given["only"] and [f"{given['root']}/{one}" for one in given["only"] if one not in self.skipped]
        self._report = open(f"{os.environ[VARIABLE]}.{os.getpid()}.report", "a", encoding="ascii")

    def path_of(self, node):
        name = str(node.path)
        return self.project.path_of(name) or self.project.source_of(name) or name

    def key_of(self, item):
        return self.path_of(item), item.nodeid.partition("::")[2] or item.name

    def report(self, event, **fields):
        self._report.write(dumps({"event": event, **fields}) + "\n")

    def flush(self):
        self._report.flush()

    def close(self):
        self._report.close()
