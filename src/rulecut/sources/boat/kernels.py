"""Sums by bins whose edges are given, and what each bin says about the cuts in and beside it."""

import numpy as np

from rulecut.cluster.grow import cut_kernels, gain_kernels, row_kernels
from rulecut.cluster.grow.cut_kernels import gain_bound, reach
from rulecut.cluster.grow.gain_kernels import COUNT, split_gain
from rulecut.cluster.grow.row_kernels import Source, add_block, fill_block
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler

kernel = compiler(simd.__file__, gain_kernels.__file__, row_kernels.__file__, cut_kernels.__file__)


@kernel
def histograms(
    source: Source,
    rows: np.ndarray,
    edges: np.ndarray,
    starts: np.ndarray,
    holds: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
    extent: np.ndarray,
    held: np.ndarray,
) -> None:
    """As `row_kernels.histograms`, and mark in ``held`` the rows of the bins in ``holds``.

    Column c has the bins from ``starts[c]``, each up to its edge, and a last for missing values.
    """
    values, cells = np.empty(len(block)), np.zeros(len(block), np.int64)
    holding = np.zeros(len(starts), np.bool_)
    for c in range(len(starts) - 1):
        for b in range(starts[c], starts[c + 1]):
            holding[c] |= holds[b]
    for first in range(0, len(rows), len(block) - 1):
        size = fill_block(source, rows, first, block)
        for c in range(len(starts) - 1):
            missing = starts[c + 1] - 1
            left = missing - starts[c]
            for i in range(size):
                values[i] = source.numbers[np.uint64(rows[first + i]), np.uint64(c)]
                cells[i] = starts[c]
            while left > 1:  # The whole block is bisected in step, so that no load waits.
                half = left >> 1
                for i in range(size):
                    cells[i] += half * (edges[np.uint64(cells[i] + half - 1)] < values[i])
                left -= half
            for i in range(size):
                cells[i] = cells[i] if values[i] == values[i] else missing
            for i in range(size if holding[c] else 0):
                held[np.uint64(first + i)] |= holds[np.uint64(cells[i])]
            add_block(source, rows[first : first + size], block, values, cells, out, extent)


@kernel
def prospects(
    bins: np.ndarray,
    extent: np.ndarray,
    below: np.ndarray,
    metric: np.ndarray,
    least: float,
    out: np.ndarray,
) -> None:
    """For each bin: the best gain at its edges, its `reach`, and the bound on the cuts inside.

    The gains allow for somewhat smaller sides, since the counts may be estimates.
    """
    missing, total = bins[-1], below[-1]
    for b in range(len(bins) - 1):
        if bins[b, COUNT] > 0:
            for at in range(b, b + 2):
                for side in range(2 if missing[COUNT] > 0 else 1):
                    gain = split_gain(below[at], missing, float(side), total, metric, 0.9 * least)
                    out[0, b] = max(out[0, b], gain)
            out[1, b] = reach(bins[b], total, metric)
            if extent[b, 0] < extent[b, 1]:
                out[2, b] = gain_bound(bins, below, b, metric, least, 0.0)
