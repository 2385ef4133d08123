results: results
seed: 0
datasets: [own, fetched]
source: bundled
download_retries: 3
methods: [divclus, search, ward, ward_kmeans, kmeans]
clusters: {min: 2, max: 15}
min_cluster_size: 0.01
scale: true
search: {effort: 1, max_depth: null}
ward: {max_rows: 30000}
kmeans: {starts: 10}
agreement: {permutations: 199, max_draws: 3600}
stability:
  replicates: {divclus: 100, search: 0}
  max_rows: 20000
  budget: 1
studies:
- name: a
  sizes: [3, 3]
- {name: b, dataset: own, method: ward, k: 3}
alpha: [0.05, 0.1]
max_tables: 1000000
max_draws: 1000000
neighbours: 100
shards: 2
threads: 4
conda_env: rulecut
catalogue:
  own:
    path: own.xlsx
    inherit: false
    published: false
    min_cluster_size: 5
    scale: false
    sheet: Sales
    header: true
    skip_rows: 1
    names: [a, b, c, d, e, f, g, h, i, j, k]
    dayfirst: true
    id: a
    kinds: {b: nominal}
    orders:
      c: [S, M]
    bins:
      d: 4
      e: [1, 2.5]
    missing:
      '*': [-9]
    weight: f
    use: [b, c, d, e]
    ignore: [g]
    describe: [h]
    inertia_only: [i]
    rules_only: [j]
    class_column: k
  fetched: {url: 'https://example.org/t.zip', file: t.csv, sha256: '0000000000000000000000000000000000000000000000000000000000000000',
    separator: ;, encoding: utf-8, decimal: ','}
