# Every learner, on enough rows to reach the vector kernels and the parallel loops.
repeats: 2
stages:
  data:    {use: generate, rows: 403, width: 7, classes: 3}
  split:   {use: split, test: 25%, labelled: 40%}
  scale:   {use: normalize, method: zscore}
  pca:     {use: pca, components: 5}
  balance: {use: smote-tomek}
  reduce:  {use: attribute-reduce, method: rough-set}
  model:   {use: knn}
  score:   {use: evaluate}
experiments:
  classes:
    matrix:
      learner:
        svc:        {model: svc}
        linear:     {model: {use: svc, kernel: linear}}
        s3vm:       {model: {use: s3vm, steps: 3}}
        knn:        {model: {use: knn, weights: distance}}
        forest:     {model: {use: random-forest, trees: 10}}
        boosting:   {model: {use: gradient-boosting, rounds: 5}, reduce: {use: attribute-reduce, method: importance, booster: {rounds: 5}}}
        perceptron: {model: {use: perceptron, epochs: 20}, reduce: {use: attribute-reduce, method: exhaustive, learner: {use: perceptron, epochs: 5}, starts: 2}}
        original:   {model: {use: co-train, rounds: 2, folds: 2, learners: [{use: random-forest, trees: 5}, knn]}}
        edited:     {model: {use: co-train, method: edited, rounds: 2, folds: 2, learners: knn}}
        enhanced:   {model: {use: co-train, method: enhanced, rounds: 2, folds: 2, learners: svc}}
        tuned:      {model: {use: tune, learner: svc, folds: 2, search: {use: qpso, particles: 4, iterations: 3}, space: {c: {min: 2^-1.5, max: 100}}}}
        extra:      {model: {use: extra-trees, trees: 5}}
        tree:       {model: decision-tree}
        logistic:   {model: logistic-regression}
        lda:        {model: lda}
        mlp:        {model: {use: mlp, layers: [9], epochs: 5}}
        spreading:  {model: {use: label-spreading, guard: false}}
        active:     {model: {use: active-learning, learner: lda, budget: 150}, balance.skip: true}
        calibrated: {model: {use: calibrate, learner: lda, folds: 2}}
        ensemble:   {model: {use: ensemble, folds: 2, learners: [knn, {use: pipeline, stages: [normalize], learner: lda}]}}
  values:
    set: {data: {use: generate, kind: regression, rows: 203, width: 7}, balance.skip: true, reduce.skip: true}
    matrix:
      learner:
        svr:      {model: svr}
        knn:      {model: knn}
        forest:   {model: {use: random-forest, trees: 10}}
        boosting: {model: {use: gradient-boosting, rounds: 5}}
        linear:   {model: linear-regression}
        pls:      {model: pls}
        ridge:    {model: kernel-ridge}
        gaussian: {model: gaussian-process}
        elm:      {model: {use: elm, units: 20}}
        log:      {model: {use: log-target, learner: linear-regression}}
        auto:     {model: {use: auto, effort: 1}}
        wide:     {model: svr, data.width: 90}
outputs: {figures: [], models: false, workbook: false, report: false}
