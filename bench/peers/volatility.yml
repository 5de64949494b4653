channels: [conda-forge]
dependencies:
  - python=3.11
  - arch-py
  - pandas<3
