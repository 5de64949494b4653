channels: [conda-forge]
dependencies:
  - python=3.11
  - kdepy
  - numpy
  - pandas
  - polars
  - pyarrow
  - pybind11
  - python-duckdb
  - pyzmq
  - scipy
  - statsmodels
  - r-base
  - r-fracdiff
  - r-kernsmooth
  - r-ks
