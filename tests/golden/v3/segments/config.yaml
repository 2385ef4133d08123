# Settings of `rulecut run`. Edit them, and run it again with --out and no table.
results: segments
datasets: [table]
methods: [search, kmeans]
clusters: {max: 3}
studies: []
where: spend > 20
prepare: true
basis: [q1, q2, q3, q4, spend, 'uses: car', 'uses: train', 'uses: bike', 'uses: bus']
k: 3
catalogue:
  table: {path: segments/inputs/table.parquet, inherit: false}
edits:
  - {split: 2, column: uses, at: bike}
  - merge: [0, 3]
  - rename: {0: Keen}
