- id: planbound-lint
  name: planbound lint
  description: Report problems in plans and effect files.
  entry: planbound lint
  language: python
  # A changed ceiling or trace can break a plan that was not touched, so the whole project is linted.
  files: '(?i)\.(plan|effects|jsonl)$'
  pass_filenames: false
- id: planbound-fmt
  name: planbound fmt
  description: Format plans and effect files.
  entry: planbound fmt
  language: python
  # A search of the project leaves other tools' `.plan` files alone, where naming one would be an error.
  files: '(?i)\.(plan|effects)$'
  pass_filenames: false
