title: "CJRC reader, section 2.4.3: FGM on noisy text"
source: doi:10.13245/j.hust.220222
notes:
  - The paper states this claim and gives no figure, so the noise and its rates are ours.
  - The two models are those of cjrc-fgm. Both read the same noisy questions and passages, and neither trained on noise.
overrides: [experiment=cjrc, augmentation=unanswerable, pretraining=reading]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, recipe/cjrc=grid]
seeds: {demo: [0], cpu: [0], paper: [0, 1, 2]}

panels:
  - {title: Official F1 and the paper's, metrics: [f1, paper_f1]}

rows:
  - {name: "plain: clean", overrides: [callbacks=none]}
  - {name: "FGM: clean", overrides: [callbacks=fgm]}
  - {name: "plain: 25% dropped punctuation", overrides: [callbacks=none, noise=dropped_punctuation, noise.rate=0.25]}
  - {name: "FGM: 25% dropped punctuation", overrides: [callbacks=fgm, noise=dropped_punctuation, noise.rate=0.25]}
  - {name: "plain: 50% dropped punctuation", overrides: [callbacks=none, noise=dropped_punctuation, noise.rate=0.5]}
  - {name: "FGM: 50% dropped punctuation", overrides: [callbacks=fgm, noise=dropped_punctuation, noise.rate=0.5]}
  - {name: "plain: 100% dropped punctuation", overrides: [callbacks=none, noise=dropped_punctuation, noise.rate=1.0]}
  - {name: "FGM: 100% dropped punctuation", overrides: [callbacks=fgm, noise=dropped_punctuation, noise.rate=1.0]}
  - {name: "plain: 5% dropped characters", overrides: [callbacks=none, noise=dropped_characters, noise.rate=0.05]}
  - {name: "FGM: 5% dropped characters", overrides: [callbacks=fgm, noise=dropped_characters, noise.rate=0.05]}
  - {name: "plain: 10% dropped characters", overrides: [callbacks=none, noise=dropped_characters, noise.rate=0.1]}
  - {name: "FGM: 10% dropped characters", overrides: [callbacks=fgm, noise=dropped_characters, noise.rate=0.1]}
  - {name: "plain: 20% dropped characters", overrides: [callbacks=none, noise=dropped_characters, noise.rate=0.2]}
  - {name: "FGM: 20% dropped characters", overrides: [callbacks=fgm, noise=dropped_characters, noise.rate=0.2]}
  - {name: "plain: 5% wrong characters", overrides: [callbacks=none, noise=wrong_characters, noise.rate=0.05]}
  - {name: "FGM: 5% wrong characters", overrides: [callbacks=fgm, noise=wrong_characters, noise.rate=0.05]}
  - {name: "plain: 10% wrong characters", overrides: [callbacks=none, noise=wrong_characters, noise.rate=0.1]}
  - {name: "FGM: 10% wrong characters", overrides: [callbacks=fgm, noise=wrong_characters, noise.rate=0.1]}
  - {name: "plain: 20% wrong characters", overrides: [callbacks=none, noise=wrong_characters, noise.rate=0.2]}
  - {name: "FGM: 20% wrong characters", overrides: [callbacks=fgm, noise=wrong_characters, noise.rate=0.2]}

plots:
  - name: dropped-punctuation
    title: FGM under dropped punctuation
    x: rate (%)
    column: validation/paper_f1
    lines:
      plain:
        0: "plain: clean"
        25: "plain: 25% dropped punctuation"
        50: "plain: 50% dropped punctuation"
        100: "plain: 100% dropped punctuation"
      FGM:
        0: "FGM: clean"
        25: "FGM: 25% dropped punctuation"
        50: "FGM: 50% dropped punctuation"
        100: "FGM: 100% dropped punctuation"
  - name: dropped-characters
    title: FGM under dropped characters
    x: rate (%)
    column: validation/paper_f1
    lines:
      plain:
        0: "plain: clean"
        5: "plain: 5% dropped characters"
        10: "plain: 10% dropped characters"
        20: "plain: 20% dropped characters"
      FGM:
        0: "FGM: clean"
        5: "FGM: 5% dropped characters"
        10: "FGM: 10% dropped characters"
        20: "FGM: 20% dropped characters"
  - name: wrong-characters
    title: FGM under wrong characters
    x: rate (%)
    column: validation/paper_f1
    lines:
      plain:
        0: "plain: clean"
        5: "plain: 5% wrong characters"
        10: "plain: 10% wrong characters"
        20: "plain: 20% wrong characters"
      FGM:
        0: "FGM: clean"
        5: "FGM: 5% wrong characters"
        10: "FGM: 10% wrong characters"
        20: "FGM: 20% wrong characters"

claims:
  - text: With FGM, 100% dropped punctuation costs less F1
    higher: {row: "FGM: 100% dropped punctuation", minus: "FGM: clean", column: validation/paper_f1}
    lower: {row: "plain: 100% dropped punctuation", minus: "plain: clean", column: validation/paper_f1}
  - text: With FGM, 20% dropped characters cost less F1
    higher: {row: "FGM: 20% dropped characters", minus: "FGM: clean", column: validation/paper_f1}
    lower: {row: "plain: 20% dropped characters", minus: "plain: clean", column: validation/paper_f1}
  - text: With FGM, 20% wrong characters cost less F1
    higher: {row: "FGM: 20% wrong characters", minus: "FGM: clean", column: validation/paper_f1}
    lower: {row: "plain: 20% wrong characters", minus: "plain: clean", column: validation/paper_f1}
