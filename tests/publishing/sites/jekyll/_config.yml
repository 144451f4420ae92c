title: Mira Voss
url: https://quillon.example
baseurl: /mira
author:
  name: Mira Voss
  email: mira.voss@quillon.example
plugins: [jekyll-feed]
include: [.well-known]
exclude: [built, protected, falsetrail.toml]
defaults:
  - scope: {path: ""}
    values: {layout: default}
