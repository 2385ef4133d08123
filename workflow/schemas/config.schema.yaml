$schema: "https://json-schema.org/draft/2020-12/schema"
description: >-
  The workflow's settings, after they are layered over config.yaml. `rulecut.pipeline.schema` adds the
  methods' names, and the options of a catalogue entry and of a variant, from their declarations.
type: object
additionalProperties: false
properties:
  results:
    type: string
    pattern: '^[^{}\n]+$'
    description: a folder whose path has no braces
  seed: &count {type: integer, minimum: 0}
  datasets:
    type: array
    uniqueItems: true
    items: &name
      type: string
      pattern: '^\w[\w.-]{0,79}$(?!\n)'
      description: >-
        a name of at most 80 letters, digits and the signs _ . - that starts with a letter or digit
  source: &text {type: string, minLength: 1}
  download_retries: *count
  methods:
    type: array
    minItems: 1
    uniqueItems: true
    items: &method {type: string}
  clusters:
    type: object
    additionalProperties: false
    properties:
      min: &k {type: integer, minimum: 1, maximum: 200}
      max: *k
  min_cluster_size:
    type: number
    anyOf: [{exclusiveMinimum: 0, exclusiveMaximum: 1}, {minimum: 1, multipleOf: 1}]
    description: a whole number of rows, or a share between 0 and 1
  scale: &switch {type: boolean}
  prepare: *switch
  per: &optional {type: [string, "null"], minLength: 1}
  as_of: *optional
  where: *optional
  target: *optional
  as_is: &columns {type: array, items: {type: string}}
  insist: *columns
  assign_by: *columns
  basis: *columns
  means: {type: object, additionalProperties: *columns}
  candidate: *count
  show_rows: *switch
  column_weights: {type: object, additionalProperties: {type: number, minimum: 0}}
  k: {type: [integer, "null"], minimum: 1, maximum: 200}
  edits:
    type: array
    items: {type: object, description: "an edit such as `rename: {0: Loyal}`"}
  explain:
    type: [object, "null"]
    additionalProperties: false
    properties:
      max_rules: {type: [integer, "null"], minimum: 2}
  search:
    type: object
    additionalProperties: false
    properties:
      effort: {type: number, exclusiveMinimum: 0, maximum: 1000}
      max_depth: {type: [integer, "null"], minimum: 1}
      max_rows: &sample {type: [integer, "null"], minimum: 5000}
  ward:
    type: object
    additionalProperties: false
    properties:
      max_rows: {type: integer, minimum: 2}
  kmeans:
    type: object
    additionalProperties: false
    properties:
      starts: {type: integer, minimum: 1, maximum: 100000}
      max_rows: *sample
  variants:
    type: object
    propertyNames: *name
    additionalProperties: {type: object, additionalProperties: false}
  seeds: {type: array, uniqueItems: true, items: *count}
  agreement:
    type: object
    additionalProperties: false
    properties:
      permutations: {type: integer, minimum: 1, maximum: 10000000}
      max_draws: &draws {type: integer, minimum: 1, maximum: 1000000000}
  stability:
    type: object
    additionalProperties: false
    properties:
      replicates:
        type: object
        additionalProperties: false
      max_rows: {type: integer, minimum: 100}
      budget: {type: [number, "null"], exclusiveMinimum: 0}
  quick_replicates: {type: integer, minimum: 0, maximum: 10000} # and so for each method's
  studies:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: *name
        sizes: {type: array, minItems: 1, items: &positive {type: integer, minimum: 1}}
        dataset: *name
        method: *method
        k: *k
      oneOf:
        - {required: [sizes], maxProperties: 2}
        - {required: [dataset, method, k], maxProperties: 4}
      description: a name with either `sizes`, or the `dataset`, `method` and `k` of a partition
  alpha:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  max_tables: {type: integer, minimum: 0, maximum: 1000000000}
  max_draws: *draws
  neighbours: {type: integer, minimum: 2, maximum: 2000}
  shards: {type: integer, minimum: 1, maximum: 1000}
  threads: *positive
  conda_env: *optional
  catalogue:
    type: object
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        path: *text
        url: {type: string, pattern: "^https?://", description: an http or https address}
        file: *text
        sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$", description: 64 hexadecimal digits}
        table: *text
        query: *text
        sample_rows: {type: integer}
        inherit: *switch
        published: *switch
