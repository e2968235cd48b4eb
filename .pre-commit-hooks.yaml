- id: tfmod-scan
  name: tfmod scan
  description: Find Terraform and OpenTofu blocks whose instances are keyed by position.
  entry: tfmod scan
  language: golang
  files: \.(tf|tofu|tfvars)(\.json)?$
  # A block's key can depend on callers in other folders, so the whole repository is scanned, once.
  pass_filenames: false
