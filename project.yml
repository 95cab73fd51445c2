title: "spacy-semisrl"
description: |
  Train a semantic role labeler from a few annotated sentences and raw text, and package it.
  Set a variable like this, with the dot: `spacy project run all . --vars.seeds my.roles`.

vars:
  # For the workflow `all`: your annotations and raw text, each a file or a folder
  seeds: "assets/seeds.roles"
  text: "assets/raw.txt"
  # For the workflow `teach`, which reads `text` too: your frames in words, a server of the chat
  # completions API with a model there, and how many sentences it labels. There is no default server
  definitions: "assets/definitions.toml"
  url: ""
  model: ""
  sentences: 1000
  # For the command `evaluate`
  test: "assets/test.roles"
  # The package is called LANG_NAME, and lang must be the language of base
  name: "roles"
  version: "0.1.0"
  lang: "en"
  base: "en_core_web_md"
  preset: "fast"
  k: 2
  # For `framenet` and `propbank-english`: the GPU that trains preset accurate, or -1
  gpu_id: -1
  # For `framenet`, `reproduce-srl` and `few-seed`: the zip or the folder of a release
  framenet: "assets/framenet_v17.zip"
  # What `framenet` learns from: all but the dev and test sentences, or "dev" for a quick trial
  framenet_part: "train"
  # For `propbank-english`: a folder with propbank-release, UD_English-EWT and propbank-frames
  propbank_english: "assets/propbank"
  # For `framenet` and `propbank-english`: the processes that parse
  workers: 2
  # For `propbank`: Universal Propositions in CoNLL-U, a file or a folder. It reads `text` too
  propbank: "assets/en_ewt-up-dev.conllu"
  # For `own-frames`: its config, and a folder of corpora, each with the files train.* and test.*
  own_frames: "spacy_semisrl/configs/own-frames.cfg"
  corpora: "assets/events"
  # The protocol of `reproduce-srl`
  experiment: "spacy_semisrl/configs/reproduce-srl.cfg"
  # For `reproduce-treebank`: its config, and the folder that holds the treebanks which that names
  comparison: "spacy_semisrl/configs/reproduce-treebank.cfg"
  treebanks: "assets/treebanks"
  # For `benepar`, which reads `treebanks` and `framenet` too
  parsers: "spacy_semisrl/configs/benepar.cfg"

directories: ["assets", "corpus", "metrics", "packages", "training"]

# A workflow fetches those that it needs and lacks, and of a repository only its `folders`.
assets:
  - dest: "assets/framenet_v17.zip"
    extra: true
    url: "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/framenet_v17.zip"
    checksum: "aaef1cfdcf37000cf2a5c562407fbddb"
    description: "FrameNet 1.7 (Baker et al., ICSI; CC BY 3.0), as NLTK distributes it"
  - dest: "assets/propbank/propbank-release"
    extra: true
    git:
      repo: "https://github.com/propbank/propbank-release"
      branch: "master"
      path: ""
      folders: ["data/google/ewt", "docs/evaluation"]
    description: "PropBank's senses and roles for the English Web Treebank (CC BY-SA 4.0)"
  - dest: "assets/propbank/UD_English-EWT"
    extra: true
    git:
      repo: "https://github.com/UniversalDependencies/UD_English-EWT"
      branch: "r2.3"
      path: ""
      folders: ["not-to-release/sources"]
    description: "The words of the English Web Treebank (CC BY-SA 4.0)"
  - dest: "assets/propbank/propbank-frames"
    extra: true
    git:
      repo: "https://github.com/propbank/propbank-frames"
      branch: "main"
      path: ""
      folders: ["frames", "dtds"]
    description: "PropBank's frame files (CC BY-SA 4.0)"

workflows:
  demo: [demo-train, demo-evaluate, demo-label, demo-package]
  all: [train, package]
  teach: [teach-label, teach-train, package]
  framenet: [framenet-fetch, framenet-parse, framenet-train, framenet-evaluate, framenet-package]
  propbank-english:
    - propbank-english-fetch
    - propbank-english-parse
    - propbank-english-train
    - propbank-english-evaluate
    - propbank-english-package
  propbank: [propbank-split, propbank-seeds, propbank-text]
  reproduce-srl: [framenet-fetch, reproduce-srl-experiment]
  own-frames: [own-frames-experiment]
  few-seed: [framenet-fetch, few-seed-experiment]
  reproduce-treebank: [reproduce-treebank-compare]
  benepar: [framenet-fetch, benepar-task, benepar-compare]

# A path of the user's stands in double quotes, which scripts/semisrl.py takes off on Windows.
commands:
  - name: train
    help: "Grow your seeds with your raw text, and train a pipeline on both"
    script:
      - >-
        python -m scripts.semisrl train "${vars.seeds}" --text "${vars.text}" -k ${vars.k}
        --base "${vars.base}" --preset ${vars.preset} --name ${vars.name} -o training/${vars.name}
    # Two items of a list that meet in variables are joined into one, so a path stands between.
    deps: ["${vars.seeds}", "spacy_semisrl/configs", "${vars.text}"]
    outputs: ["training/${vars.name}"]

  - name: teach-label
    help: "Have a language model label chosen sentences of your text. It goes on if stopped"
    script:
      - >-
        python -m scripts.semisrl teach "${vars.definitions}" --text "${vars.text}" --base "${vars.base}"
        --url "${vars.url}" --model "${vars.model}" --sentences ${vars.sentences}
        -o corpus/${vars.name}-taught.jsonl
    deps: ["${vars.definitions}", "spacy_semisrl/configs", "${vars.text}"]
    outputs: ["corpus/${vars.name}-taught.jsonl"]

  - name: teach-train
    help: "Train a pipeline on the teacher's labels"
    script:
      - >-
        python -m scripts.semisrl train corpus/${vars.name}-taught.jsonl --definitions "${vars.definitions}"
        --text "${vars.text}" --base "${vars.base}" --preset ${vars.preset} --name ${vars.name}
        -o training/${vars.name}
    deps: ["corpus/${vars.name}-taught.jsonl"]
    outputs: ["training/${vars.name}"]

  - name: evaluate
    help: "Score your pipeline on annotations that it was not trained on"
    script:
      - python -m scripts.semisrl label training/${vars.name} "${vars.test}" -o corpus/${vars.name}.jsonl
      - python -m scripts.semisrl evaluate "${vars.test}" corpus/${vars.name}.jsonl -o metrics/${vars.name}.json
    deps: ["${vars.test}", "training/${vars.name}"]
    outputs: ["metrics/${vars.name}.json"]

  - name: package
    help: "Build your pipeline's wheel, with the library's beside it"
    script:
      - "pip wheel . --quiet --no-deps -w packages/${vars.lang}_${vars.name}-${vars.version}/dist"
      - "python -m spacy package training/${vars.name} packages --version ${vars.version} --build wheel --force"
    deps: ["training/${vars.name}"]
    outputs_no_cache: ["packages/${vars.lang}_${vars.name}-${vars.version}/dist"]

  - name: demo-train
    help: "Train on the example: eight frames of business news"
    script:
      - >-
        python -m scripts.semisrl train examples/deals/seeds.roles --text examples/deals/raw.txt
        --name deals -o training/deals
    deps: ["examples/deals/seeds.roles", "examples/deals/raw.txt"]
    outputs: ["training/deals"]

  - name: demo-evaluate
    help: "Score the example pipeline"
    script:
      - "python -m scripts.semisrl label training/deals examples/deals/test.roles -o corpus/deals.jsonl"
      - "python -m scripts.semisrl evaluate examples/deals/test.roles corpus/deals.jsonl -o metrics/deals.json"
    deps: ["training/deals", "examples/deals/test.roles"]
    outputs: ["metrics/deals.json"]

  - name: demo-label
    help: "Print the events of a news item as a table"
    script:
      - "python -m scripts.semisrl label training/deals examples/deals/wire.txt --to readable-table"
    deps: ["training/deals", "examples/deals/wire.txt"]

  - name: demo-package
    help: "Build the wheel en_deals, with the library's beside it"
    script:
      - "pip wheel . --quiet --no-deps -w packages/en_deals-0.1.0/dist"
      - "python -m spacy package training/deals packages --build wheel --force"
    deps: ["training/deals"]
    outputs_no_cache: ["packages/en_deals-0.1.0/dist"]

  - name: framenet-fetch
    help: "Fetch FrameNet 1.7, unless it is there or you name a copy of your own"
    script:
      - python -m scripts.fetch "${vars.framenet}"

  - name: framenet-parse
    help: "Parse FrameNet once"
    script:
      - >-
        python -m scripts.semisrl convert "${vars.framenet}" --part ${vars.framenet_part}
        --base "${vars.base}" --no-entities --workers ${vars.workers} -o corpus/framenet-train.jsonl
      - >-
        python -m scripts.semisrl convert "${vars.framenet}" --part dev
        --base "${vars.base}" -o corpus/framenet-dev.jsonl
      - >-
        python -m scripts.semisrl convert "${vars.framenet}" --part test
        --base "${vars.base}" -o corpus/framenet-test.jsonl
    deps: ["${vars.framenet}"]
    outputs: ["corpus/framenet-train.jsonl", "corpus/framenet-dev.jsonl", "corpus/framenet-test.jsonl"]

  - name: framenet-train
    help: "Train on FrameNet, and calibrate on its dev documents. Preset accurate goes on if stopped"
    script:
      - >-
        python -m scripts.semisrl train corpus/framenet-train.jsonl --base "${vars.base}"
        --definitions "${vars.framenet}" --dev corpus/framenet-dev.jsonl --method corpus
        --preset ${vars.preset} --gpu-id ${vars.gpu_id} --name framenet -o training/framenet
    deps: ["corpus/framenet-train.jsonl", "corpus/framenet-dev.jsonl"]
    outputs: ["training/framenet"]

  - name: framenet-evaluate
    help: "Score on the standard test documents: from raw text, and from gold words, units and frames"
    script:
      - "python -m scripts.semisrl label training/framenet corpus/framenet-test.jsonl -o corpus/framenet-text.jsonl"
      - python -m scripts.semisrl evaluate corpus/framenet-test.jsonl corpus/framenet-text.jsonl --definitions "${vars.framenet}" -o metrics/framenet-text.json
      - "python -m scripts.semisrl label training/framenet corpus/framenet-test.jsonl --given words -o corpus/framenet-words.jsonl"
      - python -m scripts.semisrl evaluate corpus/framenet-test.jsonl corpus/framenet-words.jsonl --definitions "${vars.framenet}" -o metrics/framenet-words.json
      - "python -m scripts.semisrl label training/framenet corpus/framenet-test.jsonl --given targets -o corpus/framenet-targets.jsonl"
      - python -m scripts.semisrl evaluate corpus/framenet-test.jsonl corpus/framenet-targets.jsonl --definitions "${vars.framenet}" -o metrics/framenet-targets.json
      - "python -m scripts.semisrl label training/framenet corpus/framenet-test.jsonl --given frames -o corpus/framenet-frames.jsonl"
      - python -m scripts.semisrl evaluate corpus/framenet-test.jsonl corpus/framenet-frames.jsonl --definitions "${vars.framenet}" --ceiling training/framenet -o metrics/framenet-frames.json
    deps: ["training/framenet", "corpus/framenet-test.jsonl"]
    outputs: ["metrics/framenet-text.json", "metrics/framenet-words.json", "metrics/framenet-targets.json", "metrics/framenet-frames.json"]

  - name: framenet-package
    help: "Build the wheel en_framenet, with the library's beside it"
    script:
      - "pip wheel . --quiet --no-deps -w packages/en_framenet-${vars.version}/dist"
      - "python -m spacy package training/framenet packages --version ${vars.version} --build wheel --force"
    deps: ["training/framenet"]
    outputs_no_cache: ["packages/en_framenet-${vars.version}/dist"]

  - name: propbank-english-fetch
    help: "Clone PropBank's three sources, unless they are there or you name a folder of your own"
    script:
      - python -m scripts.fetch "${vars.propbank_english}"

  - name: propbank-english-parse
    help: "Join PropBank with its words, and parse it"
    script:
      - >-
        python -m scripts.semisrl convert "${vars.propbank_english}" --part train --base "${vars.base}"
        --no-entities --workers ${vars.workers} -o corpus/propbank-english-train.jsonl
      - python -m scripts.semisrl convert "${vars.propbank_english}" --part dev -o corpus/propbank-english-dev.jsonl
      - python -m scripts.semisrl convert "${vars.propbank_english}" --part test -o corpus/propbank-english-test.jsonl
    deps: ["${vars.propbank_english}"]
    outputs: ["corpus/propbank-english-train.jsonl", "corpus/propbank-english-dev.jsonl", "corpus/propbank-english-test.jsonl"]

  - name: propbank-english-train
    help: "Train on PropBank, and calibrate on its dev part. Preset accurate goes on if stopped"
    script:
      - >-
        python -m scripts.semisrl train corpus/propbank-english-train.jsonl --base "${vars.base}"
        --definitions "${vars.propbank_english}" --dev corpus/propbank-english-dev.jsonl --method corpus
        --preset ${vars.preset} --gpu-id ${vars.gpu_id} --name propbank -o training/propbank_english
    deps: ["corpus/propbank-english-train.jsonl", "corpus/propbank-english-dev.jsonl"]
    outputs: ["training/propbank_english"]

  - name: propbank-english-evaluate
    help: "Score on the test part: from raw text, and from gold predicates and senses"
    script:
      - "python -m scripts.semisrl label training/propbank_english corpus/propbank-english-test.jsonl -o corpus/propbank-english-text.jsonl"
      - "python -m scripts.semisrl evaluate corpus/propbank-english-test.jsonl corpus/propbank-english-text.jsonl -o metrics/propbank-english-text.json"
      - "python -m scripts.semisrl label training/propbank_english corpus/propbank-english-test.jsonl --given frames -o corpus/propbank-english-frames.jsonl"
      - "python -m scripts.semisrl evaluate corpus/propbank-english-test.jsonl corpus/propbank-english-frames.jsonl -o metrics/propbank-english-frames.json"
    deps: ["training/propbank_english", "corpus/propbank-english-test.jsonl"]
    outputs: ["metrics/propbank-english-text.json", "metrics/propbank-english-frames.json"]

  - name: propbank-english-package
    help: "Build the wheel en_propbank, with the library's beside it"
    script:
      - "pip wheel . --quiet --no-deps -w packages/en_propbank-${vars.version}/dist"
      - "python -m spacy package training/propbank_english packages --version ${vars.version} --build wheel --force"
    deps: ["training/propbank_english"]
    outputs_no_cache: ["packages/en_propbank-${vars.version}/dist"]

  - name: propbank-split
    help: "Split PropBank's annotations by document"
    script:
      - python -m scripts.semisrl convert "${vars.propbank}" --part train -o corpus/propbank-train.jsonl
      - python -m scripts.semisrl convert "${vars.propbank}" --part dev -o corpus/propbank-dev.jsonl
      - python -m scripts.semisrl convert "${vars.propbank}" --part test -o corpus/propbank-test.jsonl
    deps: ["${vars.propbank}"]
    outputs: ["corpus/propbank-train.jsonl", "corpus/propbank-dev.jsonl", "corpus/propbank-test.jsonl"]

  - name: propbank-seeds
    help: "Train on the annotations alone, and score from raw text and from gold senses"
    script:
      - >-
        python -m scripts.semisrl train corpus/propbank-train.jsonl --dev corpus/propbank-dev.jsonl
        --base "${vars.base}" --preset ${vars.preset} --name propbank -o training/propbank
      - "python -m scripts.semisrl label training/propbank corpus/propbank-test.jsonl -o corpus/propbank-all.jsonl"
      - "python -m scripts.semisrl evaluate corpus/propbank-test.jsonl corpus/propbank-all.jsonl -o metrics/propbank-all.json"
      - "python -m scripts.semisrl label training/propbank corpus/propbank-test.jsonl --given frames -o corpus/propbank-roles.jsonl"
      - "python -m scripts.semisrl evaluate corpus/propbank-test.jsonl corpus/propbank-roles.jsonl --ceiling training/propbank -o metrics/propbank-roles.json"
    deps: ["corpus/propbank-train.jsonl", "corpus/propbank-dev.jsonl", "corpus/propbank-test.jsonl"]
    outputs: ["training/propbank", "corpus/propbank-roles.jsonl", "metrics/propbank-all.json", "metrics/propbank-roles.json"]

  - name: propbank-text
    help: "Train with raw text too, and test the difference"
    script:
      - >-
        python -m scripts.semisrl train corpus/propbank-train.jsonl --dev corpus/propbank-dev.jsonl
        --text "${vars.text}" -k ${vars.k}
        --base "${vars.base}" --preset ${vars.preset} --name propbank -o training/propbank-text
      - "python -m scripts.semisrl label training/propbank-text corpus/propbank-test.jsonl --given frames -o corpus/propbank-text.jsonl"
      - "python -m scripts.semisrl evaluate corpus/propbank-test.jsonl corpus/propbank-text.jsonl --against corpus/propbank-roles.jsonl -o metrics/propbank-text.json"
    deps: ["corpus/propbank-train.jsonl", "${vars.text}", "corpus/propbank-roles.jsonl"]
    outputs: ["training/propbank-text", "metrics/propbank-text.json"]

  - name: reproduce-srl-experiment
    help: "Run the experiments of Fürstenau and Lapata (2009) and ours, or go on with them"
    script:
      - >-
        python -m scripts.semisrl experiment "${vars.experiment}" --framenet "${vars.framenet}"
        --base "${vars.base}" -o metrics/reproduce-srl
    deps: ["${vars.experiment}", "spacy_semisrl/configs", "${vars.framenet}"]
    outputs: ["metrics/reproduce-srl/results.json", "metrics/reproduce-srl/report.html"]

  - name: own-frames-experiment
    help: "Measure the main job: a few events for each frame, and nothing given at test time"
    script:
      - >-
        python -m scripts.semisrl experiment "${vars.own_frames}" --corpora "${vars.corpora}"
        --base "${vars.base}" -o metrics/own-frames
    deps: ["${vars.own_frames}", "spacy_semisrl/configs", "${vars.corpora}"]
    outputs: ["metrics/own-frames/results.json"]

  - name: few-seed-experiment
    help: "Measure both presets from five seeds for each of 100 verbs and 100 nouns"
    script:
      - >-
        python -m scripts.semisrl experiment spacy_semisrl/configs/few-seed.cfg --framenet "${vars.framenet}"
        --base "${vars.base}" -o metrics/few-seed
    deps: ["spacy_semisrl/configs/few-seed.cfg", "${vars.framenet}"]
    outputs: ["metrics/few-seed/results.json"]

  - name: reproduce-treebank-compare
    help: "Run the experiments of Kübler (2005): parse treebanks in variants of their annotation"
    script:
      - >-
        python -m scripts.semisrl treebank compare "${vars.comparison}" --data "${vars.treebanks}"
        -o metrics/reproduce-treebank
    deps: ["${vars.comparison}", "spacy_semisrl/configs", "${vars.treebanks}"]
    outputs: ["metrics/reproduce-treebank/results.json", "metrics/reproduce-treebank/report.html"]

  - name: benepar-task
    help: "Parse FrameNet's full text, on which each variant's parser is judged"
    script:
      - >-
        python -m scripts.semisrl convert "${vars.framenet}" --part train-fulltext
        --base "${vars.base}" -o corpus/task-train.jsonl
      - >-
        python -m scripts.semisrl convert "${vars.framenet}" --part test
        --base "${vars.base}" -o corpus/task-test.jsonl
    deps: ["${vars.framenet}"]
    outputs: ["corpus/task-train.jsonl", "corpus/task-test.jsonl"]

  - name: benepar-compare
    help: "Train benepar on each variant, and a role labeler on each parser, or go on with that"
    script:
      - >-
        python -m scripts.semisrl treebank compare "${vars.parsers}" --data "${vars.treebanks}"
        --task corpus/task-train.jsonl corpus/task-test.jsonl --base "${vars.base}" -o metrics/benepar
    deps: ["${vars.parsers}", "corpus/task-train.jsonl", "${vars.treebanks}", "corpus/task-test.jsonl"]
    outputs: ["metrics/benepar/results.json", "metrics/benepar/report.html"]
