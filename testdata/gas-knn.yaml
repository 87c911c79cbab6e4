stages:
  data:  {use: load, path: ../data/jiulishan.csv, target: gas_content, id: sample}
  split: {use: split, folds: 5}
  scale: {use: normalize}
  model: {use: knn}
  score: {use: evaluate}
