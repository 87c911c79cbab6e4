# Oil layers in well logs from a few labels, by QPSO-tuned co-training of S3VMs.
# docs/papers/oil.md has the method, and what did and did not reproduce.
# The data are from Equinor and the Volve licence partners, under CC BY-NC-SA 4.0.
name: oil
seed: 1
repeats: 10

stages:
  # Well F-12. The matrix swaps in F-15 C.
  logs:
    use: load
    url: https://raw.githubusercontent.com/andymcdgeo/spwla_volve/c293edf37c1b567b8dc9c81ea88f2cf288eab423/15_9-F12/WLC_PETRO_COMPUTED_INPUT_1.LAS
    sha256: 8d1a22ebed03f160d49fdfba72264868686e5c97c862faccc82cb6068dc52e30
  interpretation:
    use: load
    url: https://raw.githubusercontent.com/andymcdgeo/spwla_volve/c293edf37c1b567b8dc9c81ea88f2cf288eab423/15_9-F12/WLC_PETRO_COMPUTED_OUTPUT_1.LAS
    sha256: 545ff15bc7fca12ff9660c07981be84c74e4c908206165718947457e9f1fc8bf
  joined:   {use: join, from: [logs, interpretation], on: DEPTH, tolerance: 0.01}
  label:    {use: derive, columns: {oil: SAND_FLAG >= 0.5 and SW < 0.5}}  # The cut-off is ours.
  roles:    {use: columns, target: oil, order: DEPTH, features: [DT, GR, NPHI, RD, RHOB, ROP5_RM, RS, RT]}
  known:    {use: filter, where: not missing(oil)}
  complete: {use: impute, method: drop}
  measured: {use: plot, kind: tracks, columns: [GR, RT, RHOB, NPHI], log: RT, reverse: NPHI}
  ohms:     {use: derive, each: [RD, RS, RT], formula: log10(x)}

  # Neighbouring depths are near copies, so every second 10 m block is a test block.
  split: {use: split, by: block, block: 10, test: 50%}
  scale: {use: normalize}
  views: {use: attribute-reduce, method: rough-set, radius: 0.15}
  model:
    use: tune
    learner: {use: co-train, method: edited, learners: [s3vm, s3vm], final: svc, rounds: 5, share: 8%, k: 10, guard: false}
    search: {use: qpso, particles: 10, iterations: 10}
    space:  # One C and one gamma for both views and the final SVM.
      c:     {min: 0.1, max: 100, scale: log, sets: [learners.0.c, learners.1.c, final.c]}
      gamma: {min: 0.01, max: 100, scale: log, sets: [learners.0.gamma, learners.1.gamma, final.gamma]}
    folds: 3
  # CS3VM has no search and no editing, so it is the same under both protocols.
  untuned: {use: co-train, skip: true, method: original, learners: [s3vm, s3vm], final: svc, rounds: 5, share: 8%, guard: false}
  score: {use: evaluate, predictions: first}

  accuracy: {use: plot, kind: metric, x: split.labelled, series: method, x_label: Labelled rows}
  spread:   {use: plot, kind: box, x: method, panels: [well, split.labelled], figures: [protocol]}
  time:     {use: plot, kind: metric, metric: seconds, x: split.labelled, series: method, x_label: Labelled rows, log: y}
  pseudo:   {use: plot, kind: pseudo-labels, series: method, where: {split.labelled: 60, protocol: sound}}
  layers:   {use: plot, kind: tracks, from: score, source: measured, predict: all, where: {split.labelled: 60, protocol: sound}}
  curves:   {use: plot, kind: tracks, from: scale}

matrix:
  well:
    F-12: {}
    F-15 C:
      logs:
        use: load
        url: https://raw.githubusercontent.com/JSONWellLogFormat/JSONWellLogFormat/3b6229d7d2c025338f67168bf89687391f2bd462/data/Volve/Well_logs/04.COMPOSITE/15_9-F-15%20C/WLC_PETROPHYSICAL_COMPOSITE_1.json
        sha256: f1fd2d806a59dbeae3b3a12b75b9caabfaa7d26617e2546f93891355eebbddc5
      interpretation:
        use: load
        url: https://raw.githubusercontent.com/JSONWellLogFormat/JSONWellLogFormat/3b6229d7d2c025338f67168bf89687391f2bd462/data/Volve/Well_logs/05.PETROPHYSICAL%20INTERPRETATION/15_9-F-15%20C/WLC_PETRO_COMPUTED_OUTPUT_1.json
        sha256: 3b77d93705806ca81606ed1dcb2f423c8484a3392d2ca4a46c72e806f419f5f2
      joined: {use: join, from: [logs, interpretation], on: DEPT, right_on: DEPTH}
      label.columns.DEPTH: DEPT * 0.00254  # The files count in tenths of an inch.
      label.units: {DEPTH: m}
      ohms.each: [A28H, A34H, A40H, P16H, P16L, P22H, P22L, P28H, P28L, P34H, P34L, P40H, P40L]
      roles.features: [DTCO, GRMA, TNPH, RHOB, PEF, DRHO, UCAV, DCAV,
                       A28H, A34H, A40H, P16H, P16L, P22H, P22L, P28H, P28L, P34H, P34L, P40H, P40L,
                       DWAL_WAL, DWCA_WAL, DWFE_WAL, DWGD_WAL, DWSI_WAL, DWSU_WAL, DWTI_WAL]
      known.where: DEPTH >= 3100.4 and not missing(oil)
      measured: {use: plot, kind: tracks, columns: [GRMA, P40H, RHOB, TNPH], log: P40H, reverse: TNPH}
  split.labelled: [20, 60, 100]
  method:
    # A plain SVM has its own c and gamma, so it needs no `sets`.
    PSO-SVM:  {model.learner: svc, model.space.c.sets: null, model.space.gamma.sets: null, model.search.use: pso}
    QPSO-SVM: {model.learner: svc, model.space.c.sets: null, model.space.gamma.sets: null}
    CS3VM:    {model.skip: true, untuned.skip: false}
    QPSO-CS3VM: {}
  protocol:
    # The search is scored in folds of the labelled rows, and must clearly beat the default C and gamma.
    sound: {}
    # Step 3 of the paper's Algorithm 1 predicts the test rows to score a particle, and the best one wins.
    paper: {model.score_on: test}

experiments:
  methods: {}  # The paper's four methods.
  auto:        # Beyond the paper: its method beside today's defaults.
    matrix:
      method:
        QPSO-CS3VM: {}
        Guarded:  # No search. Pseudo-labels are kept only if held-out rows show that they help.
          model: {use: co-train, method: edited, learners: [s3vm, s3vm], final: svc}
        auto: {model: {use: auto}, scale.skip: true, views.skip: true}
      protocol:
        sound: {}
    final: [accuracy, layers]

outputs:
  models_where: {protocol: sound}

profiles:
  quick: {repeats: 2, matrix.split.labelled: [20, 60], model.search.particles: 4, model.search.iterations: 3}
  demo:  # Made-up logs, with no download.
    logs: {use: generate, kind: well, layout: f12-logs}
    interpretation: {use: generate, kind: well, layout: f12-interpretation}
    matrix.well.F-15 C.logs: {use: generate, kind: well, layout: f15c-logs}
    matrix.well.F-15 C.interpretation: {use: generate, kind: well, layout: f15c-interpretation}
    repeats: 2
    matrix.split.labelled: [20, 60]
    model.search.particles: 4
    model.search.iterations: 3

claims:
  - {says: QPSO-CS3VM beats PSO-SVM, metric: accuracy, where: {method: QPSO-CS3VM}, beats: {method: PSO-SVM}}
  - {says: QPSO-CS3VM beats QPSO-SVM, metric: accuracy, where: {method: QPSO-CS3VM}, beats: {method: QPSO-SVM}}
  - {says: QPSO-CS3VM beats CS3VM, metric: accuracy, where: {method: QPSO-CS3VM}, beats: {method: CS3VM}}
  # The paper reports one test set for each well, so its claims are also judged on these test rows alone.
  - {says: "On these test rows, QPSO-CS3VM beats PSO-SVM", metric: accuracy, over: seeds, where: {method: QPSO-CS3VM}, beats: {method: PSO-SVM}}
  - {says: "On these test rows, QPSO-CS3VM beats QPSO-SVM", metric: accuracy, over: seeds, where: {method: QPSO-CS3VM}, beats: {method: QPSO-SVM}}
  - {says: "On these test rows, QPSO-CS3VM beats CS3VM", metric: accuracy, over: seeds, where: {method: QPSO-CS3VM}, beats: {method: CS3VM}}
  # The paper's leads on its own two wells are 3.12 and 5.00 points.
  - says: On these test rows, QPSO-CS3VM leads CS3VM by 3 to 5 points
    metric: accuracy
    over: seeds
    where: {method: QPSO-CS3VM}
    beats: {method: CS3VM}
    between: [0.03, 0.05]
