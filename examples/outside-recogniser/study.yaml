name: outside-recogniser
description: How does a recogniser written in Python compare with two built-in ones?

subjects:
  name: participant
  count: 6

factors:
  recogniser: [dollar1, protractor, directions]
  templates: [1, 3]

steps:
  draw:
    uses: ink/generate-gestures
    with: {sloppiness: 1.25}
  split:
    uses: ink/split
    with: {gestures: <<draw.gestures>>, templates: <<templates>>, trials: 30}
  recognise:
    uses: ink/recognise
    with: {split: <<split.split>>, recogniser: <<recogniser>>}
    by: recogniser
    cases:
      directions:
        run: python3 directions.py <<split.split>> > answers.json
        outputs: {answers: answers.json}
  score:
    uses: ink/score
    with: {answers: <<recognise.answers>>, key: <<split.key>>}
  errors:
    uses: ink/summarise
    with: {predictions: <<score.predictions.all>>}

measures:
  error: {step: score, json: error, better: lower}

attach: [errors.page]
