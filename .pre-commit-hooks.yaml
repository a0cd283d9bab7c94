- id: texmigrate
  name: no CUDA texture references
  description: Fails if a staged file uses texture or surface references. Needs texmigrate on PATH.
  entry: texmigrate check
  language: system
  files: |
    (?xi)\.(
      (cu|cuda|cuh|hcu|cuinl|c|cc|cpp|cxx|c\+\+|mm|hip|h|hh|hpp|hxx|h\+\+|inl|inc|ipp|tpp|tcc|txx)(\.cmake)?
      |py|pyx|ipynb|jl|m|lua|java|cs|rs|go|pl|rb|js|ts|php|tcl|r|hs|ml|scala|kt|clj|lisp|nim|sh|awk
      |in|j2|jinja|jinja2|mako|tmpl|template|tpl|m4|xsl|xslt|erb|mustache|hbs|ftl|vm|em|tt|gyb|cog|stg
    )$
