"""What the user's codebook and scales say about a column's kind and its levels."""

from collections.abc import Mapping
from dataclasses import replace

from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.kinds.infer import Guess
from rulecut.data.read.kinds.missing import missing_levels, missing_values
from rulecut.data.read.kinds.requests import Request
from rulecut.data.read.kinds.values import Values
from rulecut.data.scales import LONGEST_SCALE, is_no_answer, scale_order
from rulecut.data.scales.vocabulary import built_in
from rulecut.data.written.spelling import cell_text, match_key, plain_number, text_key


def by_labels(cells: Cells, guess: Guess, request: Request) -> tuple[Guess, Request]:
    """Numbers that all have labels are levels, and words on a scale of the user's are in order."""
    if guess.kind == "numeric" and request.labels:
        return _coded(cells, guess, request)
    if guess.kind == "nominal" and request.scales and len(cells.text) <= LONGEST_SCALE:
        missing = missing_levels(cells, request.missing)
        texts = cells.without(missing).to_pylist()
        declined = [text for text in texts if is_no_answer(text, [*request.scales, *built_in()])]
        answers = list({text_key(text): text for text in texts if text not in declined}.values())
        if (order := scale_order(answers, request.scales)) and order != scale_order(answers):
            marks = [*cells.written(missing), *declined] if declined else request.missing
            guess = Guess("ordinal", f"a scale of {option('scales')}")
            return guess, replace(request, order=order, missing=marks)
    return guess, request


def _coded(cells: Cells, guess: Guess, request: Request) -> tuple[Guess, Request]:
    labels = {match_key(code): label for code, label in request.labels.items()}
    missing = missing_values(cells, request.missing)
    present = {match_key(text) for text in cells.without(missing).unique().to_pylist()}
    answers = {code: label for code, label in labels.items() if not is_no_answer(label)}
    if present <= set(labels):
        rising = [answers[code] for code in sorted(answers, key=_number)]
        if len(rising) < 3 or scale_order(rising) not in (rising, rising[::-1]):
            reason = "the codebook's codes"
            return Guess("nominal", reason, notices.codes_as_levels(cells.name, reason)), request
        guess = Guess("ordinal", "the codebook's scale")
    declined = [code for code, label in request.labels.items() if is_no_answer(label)]
    if declined and request.missing is None:
        guess = replace(guess, notice=notices.read_as_missing([cells.name], declined))
        request = replace(request, missing=[*cells.written(missing), *declined])
    return guess, request


def _number(code: object) -> float:
    return float(plain_number(str(code)) or 0)


def level_aliases(labels: Mapping[str, str], values: Values) -> dict[str, str]:
    """The label of each level or, among numbers, of each code. The codebook outranks the file."""
    stored = values.notation.codes
    if not values.levels or values.edges:
        return {cell_text(code): label for label, code in stored.items()} | dict(labels)
    by_key = {match_key(code): label for code, label in labels.items()}
    found = {
        str(level): by_key.get(match_key(level)) or by_key.get(match_key(stored.get(str(level))))
        for level in (values.levels if labels else ())
    }
    return {level: label for level, label in found.items() if label}
