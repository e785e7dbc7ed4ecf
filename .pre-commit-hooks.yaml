# A change to one header can break a trait in another, so the hooks check `args` and not the
# changed files. `args` takes any option of `tvcheck verify`; a gate wants --require=model.
- id: tvcheck
  name: tvcheck
  description: Verify CuTe traits, with tvcheck built from this repository.
  language: script
  entry: dev run verify
  args: [.]
  files: (?i)\.(h|hh|hpp|hxx|inl|cuh|cu|cc|cpp|cxx|hip|tv)$
  pass_filenames: false

- id: tvcheck-system
  name: tvcheck
  description: Verify CuTe traits, with the tvcheck that is installed.
  language: system
  entry: tvcheck verify
  args: [.]
  files: (?i)\.(h|hh|hpp|hxx|inl|cuh|cu|cc|cpp|cxx|hip|tv)$
  pass_filenames: false
