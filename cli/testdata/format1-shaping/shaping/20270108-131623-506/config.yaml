name: shaping
stages:
  data:
    use: load
    path: ../../../logs.csv
  roles:
    use: columns
    target: porosity
    group: well
    order: depth
  keep:
    use: filter
    where: noise > 20
  smooth:
    use: window
    columns: [gamma]
    rows: [2]
    step: 1
    stats: [mean, max]
  whole:
    use: impute
    method: drop
    columns: [gamma_mean_2, gamma_max_2]
  split:
    use: split
    test_groups: [D]
  fill:
    use: impute
    method: median
  codes:
    use: encode
  scale:
    use: normalize
    target: true
  reduce:
    use: attribute-reduce
    method: importance
  pca:
    use: pca
    components: 2
  model:
    use: svr
  score:
    use: evaluate
    metrics: [rmse]
    predictions: none
matrix:
  variant:
    one-hot:
      reduce.skip: true
    ordinal:
      codes.method: ordinal
      model:
        use: random-forest
        trees: 3
    retuned:
      reduce.skip: true
      model:
        use: tune
        learner: knn
        search: grid
        folds: 3
        space:
          pca.components:
            values: [1, 3]
    boosted:
      reduce.skip: true
      model:
        use: gradient-boosting
        rounds: 3
    linear:
      reduce.skip: true
      model.kernel: linear
outputs:
  figures: []
  workbook: false
  report: false
