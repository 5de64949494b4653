channels: [conda-forge]
dependencies:
  - python=3.11
  - kdepy
  - numpy
  - pandas
  - polars
  - pyarrow
  - python-duckdb
  - scipy
  - statsmodels
  - r-base
  - r-fracdiff
  - r-kernsmooth
  - r-ks
