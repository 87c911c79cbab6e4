name: old
stages:
  data:
    use: load
    path: ../../../rocks.csv
    target: rock
  split:
    use: split
    test: 25%
    labelled: 50%
  ratio:
    use: derive
    columns:
      ratio: gamma / density
  fill:
    use: impute
  scale:
    use: normalize
  pca:
    use: pca
    components: 3
  model:
    use: knn
  score:
    use: evaluate
    metrics: [accuracy]
    predictions: none
matrix:
  learner:
    knn: {}
    svc:
      model: svc
    forest:
      model:
        use: random-forest
        trees: 3
    boosting:
      model:
        use: gradient-boosting
        rounds: 2
    perceptron:
      model: perceptron
    co-train:
      model:
        use: co-train
        learners: knn
        rounds: 1
    svr:
      model: svr
      data.target: noise
      data.drop: [rock]
      score.metrics: [rmse]
outputs:
  figures: []
  workbook: false
  report: false
