site_name: fuzznet
theme:
  name: material
  font: false
validation:
  anchors: warn
nav:
  - Manual:
      - The rule language: language.md
