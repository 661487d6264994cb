site_name: socialbandits
strict: true
theme:
  name: material
  font: false
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.highlight
  - pymdownx.snippets:
      base_path: !relative $config_dir
      check_paths: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_source: false
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            filters: ["!^_"]
validation: { anchors: warn, omitted_files: warn }
nav:
  - index.md
  - Tutorial: tutorial/index.md
  - Guides:
      - guides/scenarios.md
      - guides/results.md
      - guides/sharing.md
      - guides/large-studies.md
      - guides/traits.md
      - guides/lives.md
      - guides/rewiring.md
      - guides/camps-and-latecomers.md
      - guides/contacts.md
      - guides/worlds.md
      - guides/influence.md
      - guides/trends.md
      - guides/own-policy.md
      - guides/own-measure.md
      - guides/mesa.md
      - guides/dashboard.md
      - guides/lab.md
      - guides/fitting.md
      - guides/ties.md
  - Reference:
      - reference/model.md
      - reference/arms.md
      - reference/policies.md
      - reference/hooks.md
      - reference/measures.md
      - reference/intervals.md
      - reference/reports.md
      - reference/graphs.md
      - reference/recordings.md
      - reference/api.md
      - reference/architecture.md
  - Findings:
      - findings/topologies.md
      - findings/paper.md
      - findings/classics.md
      - findings/influencers.md
      - findings/seen.md
      - findings/echo-chambers.md
      - findings/latecomers.md
      - findings/contacts.md
      - findings/bad-company.md
      - findings/lives.md
      - findings/calibration.md
      - findings/fits.md
      - findings/ties.md
      - findings/speed.md
  - Changelog: changelog.md
