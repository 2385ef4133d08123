# The jobs' packages, for `--sdm conda`. A job takes rulecut itself from beside Snakemake, so it runs
# the code that its cache key describes. So it does with sqlglot, which is plain Python, and of which
# we need a very recent release. The bounds are those of pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - babel >=2.14
  - charset-normalizer >=3.4
  - filelock >=3.13
  - jinja2 >=3.1
  - jsonschema >=4.20
  - lazy-loader >=0.4
  - llvmlite >=0.44
  - markupsafe >=2.1.2
  - matplotlib-base >=3.9
  - numba >=0.61.2
  - numpy >=2.0
  - pandas >=2.2.2
  - pillow >=10.2
  - platformdirs >=4
  - pooch >=1.8
  - psutil >=5.9.4
  - pyarrow>=19.0.1
  - python-calamine >=0.4
  - python-pptx >=1.0
  - pyyaml >=6
  - scikit-learn >=1.6
  - scipy >=1.14
  - threadpoolctl >=3.5
  - xlsxwriter >=3.2
