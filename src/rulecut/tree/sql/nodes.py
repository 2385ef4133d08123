"""Short ways to build sqlglot's expressions, which copy and parse nothing."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from sqlglot import exp

from rulecut.data.columns import number_text

Node = exp.Expr
Type = exp.DataType.Type


class Check(NamedTuple):
    """Cells that the SQL would read otherwise than `predict`, and at which it must stop."""

    wrong: Node
    message: str
    cell: Node


def number(value: float, *, double: bool = False) -> Node:
    """An exponent makes a literal a double, where a decimal type would be rounded another way."""
    if isinstance(value, int):
        return exp.Literal(this=str(value), is_string=False)
    text = number_text(value)
    long = len(text.lstrip("-").replace(".", "")) > 15
    exponent = "e0" if (double or long) and "e" not in text else ""
    return exp.Literal(this=text + exponent, is_string=False)


def string(text: str) -> Node:
    return exp.Literal(this=text, is_string=True)


def cast(value: Node, to: exp.DType | str) -> Node:
    """A type that is given as text is written as it stands."""
    if isinstance(to, str):
        return exp.Cast(this=value, to=exp.DataType(this=Type.USERDEFINED, kind=to))
    return exp.Cast(this=value, to=exp.DataType(this=to))


def call(function: str, *arguments: Node) -> Node:
    """A function that only one database has, or that sqlglot would replace by another."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def binary(operator: type[Node], *operands: Node) -> Node:
    """The operands from left to right, with the operator between them."""
    return reduce(lambda left, right: operator(this=left, expression=right), operands)


def either(ways: Sequence[Node]) -> Node:
    if not ways:
        return binary(exp.EQ, number(1), number(0))
    return ways[0] if len(ways) == 1 else exp.Paren(this=binary(exp.Or, *ways))


def is_null(value: Node, *, negate: bool = False) -> Node:
    """Some releases of sqlglot drop the NOT of their own negated test."""
    return exp.Is(this=value, expression=exp.Var(this="NOT NULL") if negate else exp.Null())


def case(
    branches: Iterable[tuple[Node, Node]], default: Node | None = None, *, of: Node | None = None
) -> Node:
    ifs = [exp.If(this=when, true=then) for when, then in branches]
    return exp.Case(this=of, ifs=ifs, default=default)
