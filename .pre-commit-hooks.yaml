- id: texmigrate
  name: no CUDA texture references
  description: Fails if a staged file uses texture or surface references. Needs texmigrate on PATH.
  entry: texmigrate check
  language: system
  files: '(?i)\.(cu|cuh|hcu|c|cc|cpp|cxx|h|hh|hpp|hxx|inl|inc|py)$'
