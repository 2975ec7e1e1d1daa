- id: bigolens
  name: Big-O Lens
  description: Reports avoidable cost and broken complexity contracts
  entry: bigolens check --force-exclude
  language: python
  types_or: [python, java, javascript, jsx, ts, tsx, c++]
  # It uses all cores itself.
  require_serial: true
