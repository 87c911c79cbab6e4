# Every classifier, on a table that is small enough to emulate. check-arm64.sh runs it.
name: classifiers
matrix:
  learner:
    knn: {model: {use: knn}}
    svc: {model: {use: svc}}
    linear-svc: {model: {use: svc, kernel: linear}}
    s3vm: {model: {use: s3vm}}
    lda: {model: {use: lda}}
    pls: {model: {use: pls}}
    logistic: {model: {use: logistic-regression}}
    perceptron: {model: {use: perceptron}}
    elm: {model: {use: elm}}
    mlp: {model: {use: mlp, layers: [8], epochs: 20}}
    kernel-ridge: {model: {use: kernel-ridge}}
    tree: {model: {use: decision-tree}}
    forest: {model: {use: random-forest, trees: 10}}
    extra-trees: {model: {use: extra-trees, trees: 10}}
    boosting: {model: {use: gradient-boosting, rounds: 10}}
    spreading: {model: {use: label-spreading, guard: false}}
    co-train: {model: {use: co-train, method: enhanced, guard: false, learners: [lda, knn]}}
    active: {model: {use: active-learning, learner: lda, budget: 110}}
    calibrate: {model: {use: calibrate, learner: knn}}
    ensemble: {model: {use: ensemble, learners: [lda, knn]}}
    auto: {model: {use: auto, effort: 1}}
stages:
  data: {use: generate, kind: classification, rows: 240, width: 6, classes: 3}
  split: {use: split, labelled: 50%}
  scale: {use: normalize}
  model: {use: knn}
  score: {use: evaluate}
