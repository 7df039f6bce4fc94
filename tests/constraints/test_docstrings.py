import doctest
import sys

import pytest

from ceil import constraints


@pytest.mark.parametrize("name", constraints.__all__)
def test_the_example_of_a_public_class_gives_what_it_shows(name):
    kind = getattr(constraints, name)
    finder = doctest.DocTestFinder(recurse=False)
    (example,) = finder.find(kind, module=sys.modules[kind.__module__])
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > 0
    assert failed == 0
