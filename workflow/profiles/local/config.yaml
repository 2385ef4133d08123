cores: all
scheduler: greedy # the default solves a linear program after every job
rerun-incomplete: true
nolock: true # the workflow locks its results folder itself, and that lock dies with its process
