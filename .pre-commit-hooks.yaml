# A change to one header can break a trait in another, so the hooks check `args` and not the
# changed files.
- id: tvcheck
  name: tvcheck
  description: Verify CuTe traits, with tvcheck built from this repository.
  language: script
  entry: dev run verify
  args: [.]
  files: \.(h|hpp|cuh|cu|tv)$
  pass_filenames: false

- id: tvcheck-system
  name: tvcheck
  description: Verify CuTe traits, with the tvcheck that is installed.
  language: system
  entry: tvcheck verify
  args: [.]
  files: \.(h|hpp|cuh|cu|tv)$
  pass_filenames: false
