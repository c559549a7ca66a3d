"""The pytest side of `suite: pytest`. It needs Python 3.8 and pytest 7, and nothing else. PYTEST_DONT_REWRITE

plugin    is what pytest loads
job       is what to leave out, and the report
results   leaves out the carried tests, and reports on the others
owners    follows pytest from test to fixture to module, and reports each test's reach
recorder  works out on whose behalf a function ran or a file was read
calls     notices that a function ran
edits     says which functions differ between two texts of a module
"""

import sys

import pytest

if sys.version_info < (3, 8) or int(pytest.__version__.partition(".")[0]) < 7:
    found = "pytest %s on Python %s" % (pytest.__version__, sys.version.split()[0])
    sys.exit(found + " is too old: a suite needs pytest 7 and Python 3.8, or later.")
