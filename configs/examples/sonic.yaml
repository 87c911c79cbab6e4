# Compressional and shear slowness from other logs, on the data of the SPWLA PDDA contest of 2020.
# docs/wells.md explains each choice. The logs are from Equinor's Volve field.
name: sonic
seed: 1

stages:
  data:
    use: load
    url: https://raw.githubusercontent.com/pddasig/Machine-Learning-Competition-2020/1106c2b83ed08bce0701ab84012d54dee583cf0f/Data3_1_2020.zip
    sha256: 1424b1dcfc5eef9db06467137c668e2635df39485b030f87afc4bdf3091a6d82
    member: train.csv
    missing: [-999]
  # The caliper and the photoelectric factor tell the wells apart, and mislead in a new one.
  roles: {use: columns, target: [DTC, DTS], order: row_number, features: [CNC, GR, HRD, HRM, ZDEN]}
  # The file is three wells with no names. Gaps and jumps in the logs show where each begins.
  detected: {use: derive, columns: {well: "if(row_number <= 13125, 1, if(row_number <= 19912, 2, 3))"}}
  wells: {use: columns, group: well}
  measured: {use: plot, kind: tracks, columns: [GR, [HRD, HRM], ZDEN, CNC], log: [HRD, HRM]}

  clean:
    use: derive
    columns:
      CNC: "if(-0.05 <= CNC <= 1, CNC, nil)"
      ZDEN: "if(1.5 <= ZDEN <= 3.2, ZDEN, nil)"
      GR: min(max(GR, 0), 250)
  ohms: {use: derive, each: [HRD, HRM], formula: "log10(min(max(x, 0.1), 200))"}
  # A sonic tool averages over about a metre, and the other logs are noisy.
  beds: {use: window, rows: [7, 31], align: center, min_count: 1}

  split: {use: split, by: group, folds: 3}
  fill: {use: impute}
  scale: {use: normalize, method: zscore, target: true}
  # Trees fit the rocks that training has. The wide kernel extends to those that it lacks.
  model:
    use: ensemble
    method: mean
    learners:
      - {use: gradient-boosting, rounds: 200, rate: 0.03, depth: 4, subsample: 0.5, features: 0.4, min_child_weight: 120}
      - {use: extra-trees, trees: 100, min_leaf: 12, features: 0.4}
      - {use: kernel-ridge, gamma: 0.005, l2: 10, rank: 300}
  smooth: {use: smooth, rows: 9}
  score: {use: evaluate, metrics: [rmse, mae, bias], predictions: first}

  parity: {use: plot, kind: parity}
  curves: {use: plot, kind: tracks, source: measured}

profiles:
  demo:  # Generated logs, with no download.
    data:
      use: generate
      kind: wells
      groups: 1
      rows: 3000
      names: [name, DEPTH, CAL, DTC, DTS, GR, CNC, PE, HRD, ZDEN, HRM, lithology]
    detected.columns.well: ceil(row_number / 1000)
