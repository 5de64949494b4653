channels: [conda-forge]
dependencies:
  - python=3.11
  - distributed
  - mypy
  - numpy
  - pandas
  - pandas-stubs
  - pip
  - pyarrow
  - pybind11
  - pytest
  - scikit-build-core
