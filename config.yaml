# Every default of the workflow. Layer your own settings over it with --configfile or --config:
# mappings are merged and lists are replaced. docs/running.md explains each key.

results: results
seed: 0

datasets: [glass, abalone, zoo, cmc, protein]
source: bundled # bundled, uci, or a mirror's folder or URL
download_retries: 3

methods: [divclus, search, ward, ward_kmeans, kmeans]
clusters: {min: 2, max: 15}
min_cluster_size: 0.01 # rows, or a share below 1; a catalogue entry may set its own
scale: true # standardise numeric columns; a catalogue entry may set its own
search: {effort: 1, max_depth: null}
ward: {max_rows: 30000} # approximate above this many distinct rows
kmeans: {starts: 10}

# What `rulecut segment`, `edit` and `explain` set. A catalogue entry may set its own.
per: null # the table is a log, and is rolled up to one row for each value of this column
as_of: null # the day that recency counts from; null for the log's last
where: null # the rows to segment, as in "Age > 30 and Region = North"
prepare: false # prepare the columns as an analyst would; true also changes some defaults
as_is: [] # columns that `prepare` leaves alone
insist: [] # columns that count although `prepare` would set them aside
assign_by: [] # the only columns that the rules may ask about
column_weights: {} # how much a column counts, as in {spend: 2}
means: {} # your own scales, as in {Agreeable: [-A1, A2, A3]}
target: null # the column in which the segments are to differ
explain: null # {} finds rules for the labels in the entry's class_column
candidate: 0 # which of the offered segmentations to show, by its rank
basis: [] # the columns on which rows are compared, in place of the candidate's
k: null # the number of segments to show; null for the suggested one
edits: [] # applied to the tree with k segments
show_rows: false # whether the report may quote single rows and their ids

# A study of your own: every table is also scored under each variant, once for each seed.
variants: {} # as in {plain: {}, unscaled: {scale: false}, prepared: {prepare: true}}
seeds: [] # as in [0, 1, 2]; without any, `seed`

agreement: {permutations: 199, max_draws: 3600}
stability:
  replicates: {divclus: 100, search: 0}
  max_rows: 20000
  budget: 1 # a minute or two of DIVCLUS-T refits for each table; null for no limit
quick_replicates: 20 # of the tree shown, where its method has no replicates

studies:
  - {name: balanced-10, sizes: [5, 5]}
  - {name: mixed-12, sizes: [4, 3, 2, 2, 1]}
  - {name: balanced-100, sizes: [20, 20, 20, 20, 20]}
alpha: [0.05, 0.1] # the first is used wherever one level is needed
max_tables: 1000000 # a study is exact within this many contingency tables
max_draws: 1000000
neighbours: 100 # partitions stored for each number of transfers

# These change how the work is spread, never its results.
shards: 2
threads: 4
conda_env: null # for --sdm conda; null builds workflow/envs/rulecut.yaml

catalogue:
  glass:
    file: glass.data
    url: https://archive.ics.uci.edu/static/public/42/glass+identification.zip
    sha256: dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d
    names: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
    id: id
    describe: [RI]
    class_column: type
    min_cluster_size: 1
    published: true
    show_rows: true

  abalone:
    file: abalone.data
    url: https://archive.ics.uci.edu/static/public/1/abalone.zip
    sha256: de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f
    names:
      [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight,
       rings]
    describe: [sex, rings]
    min_cluster_size: 1
    published: true
    show_rows: true

  zoo:
    file: zoo.data
    url: https://archive.ics.uci.edu/static/public/111/zoo.zip
    sha256: cddc71c26ab9bc82795b8f4ff114cade41885d92720c6af29ffb69bcf73f0315
    names:
      [animal, hair, feathers, eggs, milk, airborne, aquatic, predator, toothed, backbone,
       breathes, venomous, fins, legs, tail, domestic, catsize, type]
    id: false # two animals are called frog
    kinds: {"*": nominal}
    ignore: [animal]
    class_column: type
    min_cluster_size: 1
    published: true
    show_rows: true

  cmc:
    file: cmc.data
    url: https://archive.ics.uci.edu/static/public/30/contraceptive+method+choice.zip
    sha256: ad2a49da55df24b061a994ecc4d90c856aba35acd05138851aa251c4f06303c9
    names:
      [age, education, husband_education, children, religion, working, husband_occupation,
       living_standard, media_exposure, method]
    kinds: {"*": nominal}
    bins: {age: [26, 32, 39], children: [1, 3, 4]}
    class_column: method
    min_cluster_size: 1
    published: true
    show_rows: true

  protein:
    file: protein.csv
    sha256: f84febe28452a60dbefd94a55c870e0b077f1e89200e16ab947e9bd7e9e09a21
    id: country
    min_cluster_size: 1
    published: true
    show_rows: true

  flare: # not bundled
    file: flare.data1
    url: https://archive.ics.uci.edu/static/public/89/solar+flare.zip
    sha256: 5d278f5ba26a5ee00a19ce930d446e511c6772196e73f6ebc34d668fb4730819
    separator: whitespace
    skip_rows: 1
    names:
      [zurich_class, largest_spot, spot_distribution, activity, evolution, previous_activity,
       historically_complex, became_complex, area, largest_spot_area, c_flares, m_flares, x_flares]
    kinds: {"*": nominal}
    ignore: [c_flares, m_flares, x_flares]
    min_cluster_size: 1
    published: true
    show_rows: true

  pima: # withdrawn over consent, so neither bundled nor downloaded: it needs a `path`
    names:
      [pregnancies, glucose, blood_pressure, skin_thickness, insulin, bmi, pedigree, age, diabetes]
    class_column: diabetes
    min_cluster_size: 1
    published: true
