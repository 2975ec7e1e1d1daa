- id: bigolens
  name: Big-O Lens
  description: Reports avoidable cost and broken complexity contracts
  entry: bigolens check --force-exclude
  language: python
  # --force-exclude keeps those that `bigolens check .` would read.
  types: [text]
  # It uses all cores itself.
  require_serial: true
