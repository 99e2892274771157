repo:
  namespace: approx
  api: v2.0
