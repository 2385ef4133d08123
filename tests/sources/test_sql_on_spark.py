"""The dialect for Spark gives `predict`'s labels. It is here to share this folder's session."""

import pytest
from tree.sql.cases import CASES, check
from tree.sql.engines import Spark


@pytest.fixture(scope="module")
def engine(spark):
    return Spark(spark)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_sql_gives_the_labels_of_predict(engine, name):
    check(engine, name)
