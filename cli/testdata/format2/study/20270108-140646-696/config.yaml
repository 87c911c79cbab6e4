stages:
  data:
    use: load
    path: ../../../d.csv
    target: y
    features: [a1, a2, b1, b2]
  split:
    use: split
    folds: 10
  model:
    use: knn
  score:
    use: evaluate
    metrics: [rmse, r2]
    predictions: none
outputs:
  figures: []
  models: false
  workbook: false
  report: false
name: study
