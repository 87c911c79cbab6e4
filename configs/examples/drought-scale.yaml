# One trial of enhanced co-training at the size of the drought paper's data:
# 240,000 made-up weekly records of 216 features, with 5% of the training rows labelled.
name: drought-scale

stages:
  daily:   {use: generate, kind: weather, groups: 1200, rows: 1786800, start: 2017-01-01}
  label:   {use: derive, columns: {drought: "min(4, floor(score + 0.5))"}}
  roles:   {use: columns, target: drought, group: fips, order: date}
  weekly:  {use: window, days: [30, 60, 90], stats: [mean, max, min, median], at: drought, keep_raw: false}
  split:   {use: split, by: time, labelled: 5%}
  scale:   {use: normalize}
  select:  {use: attribute-reduce, method: importance}
  balance: {use: smote-tomek}
  model:   {use: co-train, method: enhanced, guard: false, learners: [random-forest, knn]}
  score:   {use: evaluate}
