site_name: kgkeras
site_description: Knowledge-graph embeddings for Keras 3
theme:
  name: material
  font: false
  features: [content.code.copy]
nav:
  - index.md
  - tutorial.md
  - descriptions.md
  - similar.md
  - recommender.md
  - scorers.md
  - data.md
  - defaults.md
  - training.md
  - scale.md
  - samplers.md
  - evaluation.md
  - classification.md
  - saving.md
  - cli.md
  - methods.md
  - benchmarks.md
  - architecture.md
  - api.md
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
