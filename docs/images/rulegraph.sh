#!/bin/sh
# Draws rulegraph.svg with Graphviz, from the checkout's top. Arrows that others imply are left out.
snakemake --snakefile workflow/Snakefile --rulegraph |
    gvpr 'BEG_G { graph_t g = graph("rules", "D") }
        E [head.label != "all"] { edge_sg(g, node(g, tail.label), node(g, head.label), "") }
        END_G { $O = g }' |
    tred |
    dot -Tsvg -Grankdir=LR -Gnodesep=0.12 -Granksep=0.25 -Gpad=0.1 \
        -Nshape=box -Nstyle=rounded,filled -Nfillcolor="#eaf2f8" -Ncolor="#0072b2" -Nheight=0.3 \
        -Nmargin=0.08,0.03 -Nfontname=Helvetica -Nfontsize=13 -Ecolor="#7a828a" -Earrowsize=0.6 \
        >docs/images/rulegraph.svg
