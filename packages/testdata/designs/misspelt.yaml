version: 1
lease:
  tll: 30s
