name: wells
stages:
  data:
    use: load
    path: ../../../logs.csv
    target: porosity
    group: well
    order: depth
    drop: [rock]
  merge:
    use: aggregate
  shift:
    use: shift
    columns: [gamma]
    rows: [1]
  local:
    use: normalize
    by: group
    method: zscore
    columns: [density]
    suffix: _z
  split:
    use: split
    test_groups: [D]
  codes:
    use: encode
  fill:
    use: impute
  scale:
    use: normalize
    method: power
  model:
    use: linear-regression
  smooth:
    use: smooth
    rows: 3
  decide:
    use: decide
    skip: true
    costs:
      matrix:
        sand:
          shale: 3
        shale:
          sand: 1
  beds:
    use: smooth
    skip: true
    min_thickness: 2
matrix:
  variant:
    linear: {}
    ratios:
      scale:
        use: normalize
        method: clr
        columns: [gamma, density]
      model:
        use: log-target
        learner: gaussian-process
    kernel:
      scale:
        use: kernel-pca
        components: 2
      model: kernel-ridge
    network:
      scale.method: quantile
      model:
        use: mlp
        layers: [3]
    trees:
      codes.skip: true
      fill.skip: true
      scale.skip: true
      model:
        use: gradient-boosting
        rounds: 3
    ensemble:
      model:
        use: ensemble
        method: stack
        learners:
          - use: extra-trees
            trees: 2
          - use: pipeline
            stages: [whiten]
            learner: pls
    classes:
      data.target: rock
      data.drop: [porosity]
      model:
        use: calibrate
        learner: lda
        method: isotonic
      decide.skip: false
      beds.skip: false
    spread:
      data.target: rock
      data.drop: [porosity]
      split.labelled: 50%
      model:
        use: label-spreading
        guard: false
outputs:
  figures: []
  workbook: false
  report: false
