name: assay-bench
channels: [conda-forge]
dependencies:
  - python=3.12
  - dvc=3.67
  - imbalanced-learn=0.14
  - lightgbm=4.7
  - numpy=2.5
  - pandas=3.0
  - pyarrow=25
  - ruamel.yaml=0.19
  - scikit-learn=1.8
  - scikit-learn-intelex=2025.11
  - scipy=1.18
  - xgboost=3.4
