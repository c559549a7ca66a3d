"""What pytest loads. Recording starts here, before any conftest.py is imported. PYTEST_DONT_REWRITE"""

import os
import sys

import pytest

from .job import VARIABLE, Job
from .owners import Owners
from .recorder import Recorder
from .results import Results

#: Every test that is asked for gets a result, whatever failed before it or in an earlier run.
OPTIONS = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "lf": False,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    "no-testmon": True,
}

job = Job()
recorder = Recorder(job.project)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    # The coverage of a few tests would miss the project's threshold, and overwrite its report.
    if job.skipped or job.carried:
        early_config.known_args_namespace.no_cov = True
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    vars(config.option).update(OPTIONS)
    config.args = job.paths or config.args
    config.pluginmanager.register(Results(job))
    config.pluginmanager.register(Owners(job, recorder))
    settings = config.inipath and job.project.path_of(config.inipath)
    job.report("started", python=sys.executable, environment=job.environment, packages=job.packages, settings=settings)
    job.flush()
    yield


def pytest_collectstart():
    # xdist's workers have started by now, and a pytest that a test starts is no part of this job.
    if os.environ.pop(VARIABLE, None):
        os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(f"-p {__name__}", "")


def pytest_unconfigure():
    job.close()
