"""Leaves out the carried tests, and reports on the others."""

from collections import Counter

import pytest

KEPT_OF_A_FAILURE = 2000
#: A traceback can cost more than its test, and a file's evidence has room for few.
TRACEBACKS_FOR_A_FILE = 2


def failure_of(report):
    return report.longreprtext[-KEPT_OF_A_FAILURE:]


class Results:
    def __init__(self, job):
        self._job = job
        self._running = None
        self._reports = []
        self._failures = Counter()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path):
        path, wanted = self._job.project.path_of(collection_path), self._job.wanted
        is_skipped = wanted and path and path not in wanted
        # To pytest 7, an __init__.py stands for its whole package.
        return True if is_skipped and collection_path.name != "__init__.py" else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        report = (yield).get_result()
        path = self._job.path_of(collector)
        is_file = collector.path.is_file() and not isinstance(collector, pytest.Package)
        if report.failed:
            self._job.report("broken", file=path if is_file else None, failure=failure_of(report))
        elif is_file and path not in self._job.skipped and (report.skipped or type(collector) is pytest.Module):
            self._job.report("opened", file=path, skipped=report.skipped)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        """Encloses the project's own hooks, which so get to see and to order all the tests of a file."""
        job = self._job
        files = {job.path_of(item): [] for item in items}
        yield
        wanted = []
        for item in items:
            path, name = job.key_of(item)
            if path not in job.skipped and name not in job.carried.get(path, ()):
                files.setdefault(path, []).append(name)
                wanted.append(item)
        items[:] = wanted
        for path, names in files.items():
            if path not in job.skipped:
                job.report("collected", file=path, tests=names)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        path, name = self._job.key_of(item)
        self._job.report("began", file=path, name=name)
        self._job.flush()
        self._running, self._reports = item, []
        item.config.option.tbstyle = "short" if self._failures[path] < TRACEBACKS_FOR_A_FILE else "line"
        yield
        self._running = None
        self._failures[path] += any(report.failed for report in self._reports)
        if self._reports:
            self._job.report(
                "ended",
                file=path,
                name=name,
                seconds=round(sum(report.duration for report in self._reports), 4),
                skipped=any(report.skipped for report in self._reports),
                failure=next((failure_of(report) for report in self._reports if report.failed), None),
            )

    def pytest_runtest_logreport(self, report):
        # xdist's controller runs no test, and hears of each that its workers report themselves.
        if self._running:
            self._reports.append(report)
