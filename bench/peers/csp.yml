# csp pins libraries that the other peers cannot share.
channels: [conda-forge]
dependencies:
  - python=3.11
  - csp
