# Peng, Liu, You and Ma: a perceptron names the aquifer behind a mine flood from its ions.
# See docs/papers/inrush.md.
name: inrush
seed: 1

stages:
  data:
    use: load
    url: https://raw.githubusercontent.com/codes-books/matlab-30-cases/aa89c2c3b5c3a7b60f4b7406d348424e17efd811/chapter27/water_data.mat
    sha256: 08b551a2e23a16f60d77f0f0ccb979a028fb7492e746c124c68cdeed60385fd8
    variables: [attributes, classes]
    samples: columns
    names: [Na+K, Ca, Mg, Cl, SO4, HCO3, aquifer]
    # 1 second limestone and Ordovician, 2 eighth limestone, 3 roof sandstone, 4 Quaternary
    target: aquifer
  piper:   {use: plot, kind: piper, ions: {ca: Ca, mg: Mg, na: Na+K, cl: Cl, so4: SO4, hco3: HCO3}}
  ions:    {use: columns, from: data, drop: [Na+K]}  # The five ions that the paper settles on.
  split:   {use: split, by: position, train: 35}
  scale:   {use: normalize}
  model:   {use: perceptron, rate: 0.1, epochs: 2000}
  score:   {use: evaluate, metrics: [accuracy]}
  errors:  {use: plot, kind: errors}
  epochs:  {use: plot, from: score, kind: box, metric: epochs, x_label: Learning rate}
  rivals:  {use: plot, from: score, kind: box, metric: accuracy, x: method}
  reduce:  {use: attribute-reduce, from: scale, method: exhaustive, learner: perceptron, starts: 1000}
  subsets: {use: plot, kind: subsets, y_label: Cross-validated accuracy}

experiments:
  subsets:  # All 63 subsets of the six ions.
    set: {ions.skip: true}
    final: [piper, subsets]
  outputs:  # One perceptron: its error curve and its four test outputs.
    final: [errors]
  rates:
    set: {score.predictions: none}
    matrix:
      model.rate: [0.01, 0.05, 0.1, 0.2, 1]
    repeats: 1000
    final: [epochs]
  cross-validation:  # Beyond the paper: every sample takes its turn as a test sample.
    set: {split: {use: split, by: random, folds: 5}, score.predictions: first}
    matrix:
      features:
        five ions: {}
        six ions: {ions.skip: true}
      method:  # The perceptron, the rivals that the paper names, and the default ensemble.
        perceptron: {}
        BP:           {model: {use: mlp, layers: [10], activation: sigmoid}}
        RBF:          {model: {use: kernel-ridge, kernel: rbf}}
        discriminant: {model: {use: lda, shrinkage: 0}}
        auto:         {model: {use: auto}, scale.skip: true}
    repeats: 20
    final: [rivals]

profiles:
  quick: {reduce.starts: 100, experiments.rates.repeats: 100, experiments.cross-validation.repeats: 2}
  demo:
    data: {use: generate, kind: water, rows: 39}
    reduce.starts: 100
    experiments.rates.repeats: 100
    experiments.cross-validation.repeats: 2

claims:
  - {says: The aquifers are linearly separable, metric: separable_subsets, where: {experiment: subsets}, between: [1, 63]}
  - {says: Five of the six ions are enough, metric: features_kept, where: {experiment: subsets}, equals: 5, within: 0}
  - {says: Without Na+K all four test samples are named correctly, metric: accuracy, where: {experiment: outputs}, equals: 1, within: 0}
  - {says: "Every start converges within 2,000 epochs", metric: converged, stat: min, where: {experiment: rates}, equals: 1, within: 0}
  - {says: Every start names all four test samples correctly, metric: accuracy, stat: min, where: {experiment: rates}, equals: 1, within: 0}
  - {says: Too small a rate takes more epochs, metric: epochs, over: seeds, where: {experiment: rates, model.rate: 0.05}, beats: {model.rate: 0.01}}
  - {says: Too large a rate takes more epochs, metric: epochs, over: seeds, where: {experiment: rates, model.rate: 0.2}, beats: {model.rate: 1}}
