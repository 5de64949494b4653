channels: [conda-forge]
dependencies:
  - python=3.11
  - distributed
  - mypy
  - numpy
  - openpyxl
  - pandas
  - pandas-stubs
  - pip
  - polars
  - pyarrow
  - pybind11
  - pytest
  - python-duckdb
  - scikit-build-core
