# Save as .github/workflows/pages.yml. Builds with MkDocs, protects, and deploys to GitHub Pages.
name: Pages

on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: pipx run "mkdocs<2" build --site-dir built
      # Put the repository that you got falsetrail from, and a commit of it, in place of these.
      - uses: OWNER/falsetrail@COMMIT
        with:
          path: built
          output: protected
          also: ${{ secrets.FALSETRAIL_DETAILS }}
          fail-on-leak: true
      - uses: actions/upload-pages-artifact@v5
        with:
          path: protected
          # Or .well-known/ is left out of the deploy, with no word.
          include-hidden-files: true

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
