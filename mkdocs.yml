site_name: socialbandits
strict: true
theme:
  name: material
  font: false
markdown_extensions: [tables, pymdownx.superfences, pymdownx.highlight]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options: { heading_level: 3, show_source: false, show_bases: false, show_root_heading: true, show_root_full_path: false }
validation: { anchors: warn, omitted_files: warn }
nav:
  - index.md
  - tutorial.md
  - model.md
  - scenarios.md
  - arms.md
  - traits.md
  - results.md
  - intervals.md
  - reports.md
  - measures.md
  - graphs.md
  - recordings.md
  - fitting.md
  - ties.md
  - policies.md
  - own-policy.md
  - mesa.md
  - influence.md
  - attention.md
  - trends.md
  - paper.md
  - classics.md
  - large-studies.md
  - dashboard.md
  - lab.md
  - speed.md
  - upgrading.md
  - architecture.md
  - api.md
