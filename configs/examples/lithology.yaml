# Lithology from well logs, on 20 wells of the FORCE 2020 contest, scored by its penalty matrix.
# docs/wells.md explains each choice. The logs, labels and penalties are those of Bormann, Aursand,
# Dilib, Dischington and Manral, 2020, FORCE Machine Learning Competition (reported as CC BY 4.0).
name: lithology
seed: 1

stages:
  wells:
    use: load
    source: well
    url:
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/16_1-6%20A.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/16_2-11%20A.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/16_2-6.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/16_5-3.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/25_11-15.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/25_11-19%20S.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/25_11-5.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/25_8-7.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_2-10.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_2-7.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_3-1.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_3-2.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_3-4.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_4-10.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_6-5.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/31_6-8.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/33_9-1.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/34_10-19.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/34_7-20.las
      - https://raw.githubusercontent.com/bolgebrygg/Force-2020-Machine-Learning-competition/c8d01ee92c1c8e1ecba36f96cca6ea7b689338a1/lithology_competition/data/las_files_Lithostrat_data/35_11-7.las
    sha256:
      - 9cb737087e346905977f9cbdf9534aad1631596ca822d0bb16e8894c54d607ee
      - 90cc63cd0af062c0aa38ae4c469b450cc6942a26ea607d7ef21f267f5659e026
      - bc5fea712ce9a28ac507394a67edc43a0757f9b5af98e01a52f202a3d38e5f08
      - 277a8e62661c95abc0ef4b5ca1718fe20097830654dc77a898ae253992dbab9f
      - 83a28d797b96bfa1c5fc4a9b4a484de0af2243cc307fe15e5512fb7de3ff3981
      - 0e9081952b1bc8d83e30c8ce10fced6c94c1ec89940a6e9b9aff55af30195fd8
      - 17e2252ad662f9bdb4c98dd7dec1adb3b036ac891c3d8d2642c5a586db41f407
      - d033a6a7a01f6cfb15e517a691dbb177c00a1ae2c29884686307ca1ab711d14d
      - bfc5fd112a0ea2153aab8c4da306ff5c3821149b3484050f4674a96f9bcf3392
      - 70f16a59e06b9535ca1dea4344d16fc321b6bfa610d57ff22d08c3e15ea347a4
      - 3e938f51a8e032f3d1a1a46c6d96af9f7d0680b5a9484d9194648c2002f8a8f6
      - ac86b7b87c0d2682a5e0243c98f724b12acaddb49a33e9c0842dbfbd85822b62
      - bd164fce6ed741be23dd6113454e78cabc3935cfcbbdda84627dba8188342861
      - 9455f07aa4d4bf2adb5c56e0f1c1a5c054229dd7381b8a7c9b60620da997f6cd
      - 1b69ac954412b94fff746d4ab1d22bef2b2b205828b772c04e4851226c3dcb1d
      - 6351c4920aaa839ae7ee6ad76f430a6018aeee630af30538c705737d38107c4b
      - 352332682e7b9fb58dbe4270696945e5bec7853e2ea316249f50b7aca138b4f8
      - bd77113c26915105bb213af593de6c64649fc91a3cc3c94810699e780a7a681c
      - 43c21ef9733401eb227848b4135870771c6e687d5b67f6d8ad4a3f49393b5fc4
      - 7ebe2a4eb729b58b8d3be2d0495807c3a21b4e775589a356c4d15e3ae431d83c
  roles:
    use: columns
    target: FORCE_2020_LITHOFACIES_LITHOLOGY
    task: classification
    group: well
    order: DEPT
    # The logs that nearly every well has, and the depth below sea level. The confidence curve describes the label.
    features: [GR, RHOB, NPHI, DTC, RDEP, RMED, z_loc]
    labels:
      30000: {name: Sandstone, color: gold}
      65030: {name: Sandstone/shale, color: darkkhaki}
      65000: {name: Shale, color: gray}
      80000: {name: Marl, color: mediumaquamarine}
      74000: {name: Dolomite, color: mediumpurple}
      70000: {name: Limestone, color: royalblue}
      70032: {name: Chalk, color: lightskyblue}
      88000: {name: Halite, color: pink}
      86000: {name: Anhydrite, color: orchid}
      99000: {name: Tuff, color: darkorange}
      90000: {name: Coal, color: black}
      93000: {name: Basement, color: firebrick}
  measured: {use: plot, kind: tracks, columns: [GR, [RDEP, RMED], RHOB, NPHI, DTC]}

  ohms: {use: derive, each: [RDEP, RMED], formula: log10(x)}
  physics:
    use: derive
    columns:
      ND: NPHI - (2.65 - RHOB) / 1.65     # Neutron less density porosity, which clay raises.
      NS: NPHI - (DTC - 55.5) / 133.5     # Neutron less sonic porosity.
      impedance: 304.8 * RHOB / DTC
      invasion: RDEP - RMED
  per_well: {use: normalize, by: group, method: zscore, suffix: _z, columns: &logs [GR, RHOB, NPHI, DTC, RDEP, ND]}
  beds:     {use: window, columns: *logs, rows: [5, 21], stats: [mean, std], align: center, min_count: 3}
  edges:    {use: shift, columns: *logs, rows: [2, -2], stats: [diff]}
  trends:   {use: window, columns: *logs, rows: [61, 301, 1001], stats: [median], align: center, min_count: 3}
  # A reading less the median of the 9, 46 or 152 m around it depends little on calibration and compaction.
  contrasts:
    use: derive
    columns:
      GR_excess_61: GR - GR_median_61
      GR_excess_301: GR - GR_median_301
      GR_excess_1001: GR - GR_median_1001
      RHOB_excess_61: RHOB - RHOB_median_61
      RHOB_excess_301: RHOB - RHOB_median_301
      RHOB_excess_1001: RHOB - RHOB_median_1001
      NPHI_excess_61: NPHI - NPHI_median_61
      NPHI_excess_301: NPHI - NPHI_median_301
      NPHI_excess_1001: NPHI - NPHI_median_1001
      DTC_excess_61: DTC - DTC_median_61
      DTC_excess_301: DTC - DTC_median_301
      DTC_excess_1001: DTC - DTC_median_1001
      RDEP_excess_61: RDEP - RDEP_median_61
      RDEP_excess_301: RDEP - RDEP_median_301
      RDEP_excess_1001: RDEP - RDEP_median_1001
      ND_excess_61: ND - ND_median_61
      ND_excess_301: ND - ND_median_301
      ND_excess_1001: ND - ND_median_1001

  split: {use: split, by: group, folds: 5}
  # 20 wells are few, so the trees are shallow, see few features each, and are shrunk hard.
  # The network makes other errors than they do.
  model:
    use: ensemble
    method: mean
    learners:
      - {use: gradient-boosting, rounds: 250, rate: 0.05, depth: 4, subsample: 0.5, features: 0.06, min_child_weight: 4, lambda: 120}
      - {use: gradient-boosting, rounds: 200, rate: 0.06, depth: 4, subsample: 0.5, features: 0.1, min_child_weight: 4, lambda: 240}
      - use: pipeline
        stages: [{use: normalize, method: quantile, distribution: normal}, impute]
        learner: {use: mlp, layers: [64], epochs: 3, batch: 192, early_stopping: 0, l2: 0.001}
  smooth: {use: smooth, rows: 3}
  decide:
    use: decide
    costs: &penalty
      matrix:  # For each actual class, the penalty of each predicted one.
        30000: {65030: 2, 65000: 3.5, 80000: 3, 74000: 3.75, 70000: 3.5, 70032: 3.5, 88000: 4, 86000: 4, 99000: 2.5, 90000: 3.875, 93000: 3.25}
        65030: {30000: 2, 65000: 2.375, 80000: 2.75, 74000: 4, 70000: 3.75, 70032: 3.75, 88000: 3.875, 86000: 4, 99000: 3, 90000: 3.75, 93000: 3}
        65000: {30000: 3.5, 65030: 2.375, 80000: 2, 74000: 3.5, 70000: 3.5, 70032: 3.75, 88000: 4, 86000: 4, 99000: 2.75, 90000: 3.25, 93000: 3}
        80000: {30000: 3, 65030: 2.75, 65000: 2, 74000: 2.5, 70000: 2, 70032: 2.25, 88000: 4, 86000: 4, 99000: 3.375, 90000: 3.75, 93000: 3.25}
        74000: {30000: 3.75, 65030: 4, 65000: 3.5, 80000: 2.5, 70000: 2.625, 70032: 2.875, 88000: 3.75, 86000: 3.25, 99000: 3, 90000: 4, 93000: 3.625}
        70000: {30000: 3.5, 65030: 3.75, 65000: 3.5, 80000: 2, 74000: 2.625, 70032: 1.375, 88000: 4, 86000: 3.75, 99000: 3.5, 90000: 4, 93000: 3.625}
        70032: {30000: 3.5, 65030: 3.75, 65000: 3.75, 80000: 2.25, 74000: 2.875, 70000: 1.375, 88000: 4, 86000: 3.75, 99000: 3.125, 90000: 4, 93000: 3.75}
        88000: {30000: 4, 65030: 3.875, 65000: 4, 80000: 4, 74000: 3.75, 70000: 4, 70032: 4, 86000: 2.75, 99000: 3.75, 90000: 3.75, 93000: 4}
        86000: {30000: 4, 65030: 4, 65000: 4, 80000: 4, 74000: 3.25, 70000: 3.75, 70032: 3.75, 88000: 2.75, 99000: 4, 90000: 4, 93000: 3.875}
        99000: {30000: 2.5, 65030: 3, 65000: 2.75, 80000: 3.375, 74000: 3, 70000: 3.5, 70032: 3.125, 88000: 3.75, 86000: 4, 90000: 2.5, 93000: 3.25}
        90000: {30000: 3.875, 65030: 3.75, 65000: 3.25, 80000: 3.75, 74000: 4, 70000: 4, 70032: 4, 88000: 3.75, 86000: 4, 99000: 2.5, 93000: 4}
        93000: {30000: 3.25, 65030: 3, 65000: 3, 80000: 3.25, 74000: 3.625, 70000: 3.625, 70032: 3.75, 88000: 4, 86000: 3.875, 99000: 3.25, 90000: 4}
  score: {use: evaluate, costs: *penalty, metrics: [cost, accuracy, balanced_accuracy, macro_f1], predictions: first}

  confusion: {use: plot, kind: confusion}
  layers:    {use: plot, kind: tracks, source: measured}

profiles:
  demo:  # Generated wells, with no download.
    wells:
      use: generate
      kind: wells
      rows: 6000
      names: [well, DEPT, CALI, DTC, DTS, GR, NPHI, PEF, RDEP, RHOB, RMED, FORCE_2020_LITHOFACIES_LITHOLOGY]
    roles.features: [GR, RHOB, NPHI, DTC, RDEP, RMED]
    model: {use: gradient-boosting, rounds: 40, depth: 4, features: 0.1}
