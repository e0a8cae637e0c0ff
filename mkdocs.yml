site_name: kgkeras
site_description: Knowledge-graph embeddings for Keras 3
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
nav:
  - Start: index.md
  - Tutorials:
      - Your own triples: tutorial.md
      - discover.md
      - plots.md
      - Descriptions and encoders: descriptions.md
      - Negative sampling: samplers.md
      - Your own scorer: scorers.md
      - Similar entities: similar.md
      - Recommending: recommender.md
      - classification.md
      - Large graphs and GPUs: scale.md
      - migrating.md
  - Reference:
      - data.md
      - defaults.md
      - training.md
      - evaluation.md
      - saving.md
      - cli.md
      - limits.md
      - api.md
  - Background:
      - methods.md
      - benchmarks.md
      - architecture.md
extra_css: [style.css]
validation:
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - tables
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            merge_init_into_class: true
            heading_level: 3
