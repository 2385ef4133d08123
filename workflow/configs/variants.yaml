# A study of one's own. Does the order of the methods hold without scaling, or with prepared
# columns, and how much does chance move it? The answer is results/variants.html.
#
#     make run ARGS="--configfile workflow/configs/variants.yaml"
datasets: [glass, protein]
clusters: {min: 2, max: 8}
studies: []

variants:
  papers: {}
  unscaled: {scale: false}
  prepared: {prepare: true}
seeds: [0, 1, 2]
