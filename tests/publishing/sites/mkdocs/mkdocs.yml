site_name: Mira Voss
site_url: https://quillon.example/mira/
theme:
  name: mkdocs
  highlightjs: false
