"""A port's width as a constant expression of Verilog, such as `$clog2(DEPTH + 1)`."""

import operator
import re
from collections import deque
from collections.abc import Callable, Mapping

Formula = Callable[[Mapping[str, int]], int]
"""From the parameters' values to the expression's. Raises `ValueError` where it has none."""

_TOKEN = re.compile(r"[\w$']+|\*\*|<<|>>|[<>=!]=|&&|\|\||\S")
_LIMIT = 1 << 31
_ALLOWED = "whole numbers, parameters, ( ), $clog2( ), ?: and + - * / % ** << >> < <= > >= == !="


def _natural(value: int, what: str) -> int:
    if value < 0:
        raise ValueError(f"{what} is negative: {value}")
    return value


def _quotient(a: int, b: int) -> int:
    """Verilog rounds towards zero."""
    if b == 0:
        raise ValueError("it divides by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _power(base: int, exponent: int) -> int:
    if _natural(exponent, "an exponent") > 31 and abs(base) > 1:
        return _LIMIT
    return int(base**exponent)


_BY_PRECEDENCE: tuple[Mapping[str, Callable[[int, int], int]], ...] = (
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {
        "<<": lambda a, b: a * _power(2, _natural(b, "a shift")),
        ">>": lambda a, b: _natural(a, "a shifted number") >> _natural(b, "a shift"),
    },
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _quotient, "%": lambda a, b: a - b * _quotient(a, b)},
    {"**": _power},
)


def parse_width(text: str, parameters: Mapping[str, object]) -> Formula:
    """Raises `ValueError`, with words for the task's author."""
    tokens = deque([*_TOKEN.findall(text), ""])

    def unexpected(wanted: str) -> ValueError:
        found = repr(tokens[0]) if tokens[0] else "the end"
        return ValueError(f"expected {wanted}, but found {found}. A width may use {_ALLOWED}")

    def take(token: str) -> None:
        if tokens[0] != token:
            raise unexpected(repr(token) if token else "an operator")
        tokens.popleft()

    def choice() -> Formula:
        condition = binary(0)
        if tokens[0] != "?":
            return condition
        take("?")
        first = choice()
        take(":")
        second = choice()
        return lambda values: (first if condition(values) else second)(values)

    def binary(level: int) -> Formula:
        if level == len(_BY_PRECEDENCE):
            return operand()
        left = binary(level + 1)
        while tokens[0] in _BY_PRECEDENCE[level]:
            left = _applied(_BY_PRECEDENCE[level][tokens.popleft()], left, binary(level + 1))
        return left

    def bracketed() -> Formula:
        take("(")
        inner = choice()
        take(")")
        return inner

    def operand() -> Formula:
        word = tokens[0]
        if word == "(":
            return bracketed()
        if word == "$clog2":
            take(word)
            return _applied(_clog2, bracketed())
        if re.fullmatch("[0-9]+", word):
            take(word)
            return _applied(lambda: int(word))
        if word in parameters:
            take(word)
            return lambda values: values[word]
        if word.isidentifier():
            raise ValueError(f"{word!r} is not a parameter ({', '.join(parameters)})")
        raise unexpected("a number, a parameter or '('")

    if len(tokens) > 100:  # which also bounds the depth of the calls above
        raise ValueError("it is longer than 100 numbers, names and signs")
    formula = choice()
    take("")
    return formula


def _clog2(value: int) -> int:
    return max(0, _natural(value, "the argument of $clog2") - 1).bit_length()


def _applied(function: Callable[..., int], *operands: Formula) -> Formula:
    def formula(values: Mapping[str, int]) -> int:
        result = int(function(*(operand(values) for operand in operands)))
        if abs(result) >= _LIMIT:
            raise ValueError("part of it overflows Verilog's 32-bit integers")
        return result

    return formula
