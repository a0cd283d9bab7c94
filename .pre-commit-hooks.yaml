- id: texmigrate
  name: no CUDA texture references
  description: Fails if a staged file uses texture or surface references. Needs texmigrate on PATH.
  entry: texmigrate check
  language: system
  files: |
    (?xi)\.(
      (cu|cuda|cuh|hcu|cuinl|c|cc|cpp|cxx|c\+\+|mm|h|hh|hpp|hxx|h\+\+|inl|inc|ipp|tpp|tcc|txx)
        (\.(in|cmake|j2|jinja|mako|tmpl|template|m4))*
      |py|pyx|ipynb|jl|m|lua|java|cs|rs|go|pl|rb|js
    )$
