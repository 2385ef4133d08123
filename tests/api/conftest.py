import pytest
from api.shops import OPTIONS, customers

from rulecut import segment


@pytest.fixture(scope="session")
def rows():
    return customers()[0]


@pytest.fixture(scope="session")
def found(rows):
    return segment(rows, k=4, **OPTIONS)
