title: spacy_icd10
description: >-
  Trains, scores and packages coders of death certificates. To use your own files:
  `spacy project run all . --vars.train FILE --vars.dev FILE`. See docs/training.md.

vars:
  # Coded files. Each workflow has its own default.
  train: ""
  dev: ""
  # us, who or custom. Empty is us in English and who in French.
  code_set: ""
  # Your own phrases and codes for the dictionary.
  dictionary: ""
  # A pipeline is packaged as en_icd10_<name> or fr_icd10_<name>, so that it replaces no shipped one.
  name: "custom"
  version: "0.1.0"
  # Batches that the network learns from. Empty suits the size of the training file.
  steps: ""
  minnesota: "../shared/data/minnesota"
  # NCHS's code list, index and tables, and Orphanet's names of rare diseases. These and `lines` are left out if
  # they are empty, or missing from ../shared/data.
  nchs: "../shared/data/nchs"
  orphanet_en: "../shared/data/terms/orphanet_en.csv"
  orphanet_fr: "../shared/data/terms/orphanet_fr.csv"
  # Certificates with codes only, from which stage 2 is learned anew. Empty adapts the shipped stage 2.
  lines: "../shared/data/lines"
  # The folder of CLEF eHealth files, KFU's epochs in each of its runs, and overrides for KFU's config.
  corpus: ""
  kfu_epochs: "10 15"
  kfu_settings: ""
  # Text for KFU's word vectors, and a cap on its batches in `papers` (0 is ten epochs).
  text: "prepared/papers/train.spacy"
  kfu_steps: 0
  # The GPU for KFU's network, or -1 for the CPU.
  gpu_id: -1
  # A pattern for the ablations to run, such as limsi, and how many to run at a time.
  only: ""
  jobs: 1

directories: ["prepared", "training", "metrics", "packages"]

workflows:
  all: [convert, train, evaluate, package]
  english: [convert-english, train-english, evaluate-english, ship-english, package-english]
  french: [convert-french, train-french, evaluate-french, ship-french, package-french]
  papers: [convert-papers, vectors, ablations]

commands:
  - name: convert
    help: "Convert the invented sample, or your files"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 convert "${vars.train}" prepared/sample/train.spacy
        --default corpus/en/train.csv --code-set "${vars.code_set}"
      - >-
        python -m spacy_icd10 convert "${vars.dev}" prepared/sample/dev.spacy
        --default corpus/en/dev.csv --code-set "${vars.code_set}"
    outputs: [prepared/sample/train.spacy, prepared/sample/dev.spacy]

  - name: train
    help: "Train a small pipeline"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow train configs/en.cfg prepared/sample training/sample
        --steps "${vars.steps}" --epochs 8 --least-steps 100 --code-set "${vars.code_set}"
        --dictionary "${vars.dictionary}"
        --set components.icd10_encoder_decoder.model.buckets=16384
        --set initialize.components.icd10_encoder_decoder.all_codes=false
        --set initialize.components.icd10_encoder_decoder.augmenter.terms_per_certificate=1.0
    deps: [configs/en.cfg, prepared/sample/train.spacy, prepared/sample/dev.spacy]
    outputs: [training/sample/model-best]

  - name: evaluate
    help: "Score it"
    script:
      - python -m spacy evaluate training/sample/model-best prepared/sample/dev.spacy -o metrics/sample.json
    deps: [training/sample/model-best, prepared/sample/dev.spacy]
    outputs: [metrics/sample.json]

  - name: package
    help: "Build its wheel, without training text or local paths"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow package training/sample/model-best packages icd10_${vars.name}
        --version ${vars.version}
    deps: [training/sample/model-best]

  - name: convert-english
    help: "Convert the Minnesota certificates, or your files"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 convert "${vars.train}" prepared/en/train.spacy
        --default "${vars.minnesota}/train.csv" --code-set "${vars.code_set}"
      - >-
        python -m spacy_icd10 convert "${vars.dev}" prepared/en/dev.spacy
        --default "${vars.minnesota}/dev.csv" --code-set "${vars.code_set}"
    outputs: [prepared/en/train.spacy, prepared/en/dev.spacy]

  - name: train-english
    help: "Train the full English pipeline"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow train configs/en.cfg prepared/en training/en
        --steps "${vars.steps}" --epochs 18 --least-steps 1000 --code-set "${vars.code_set}"
        --dictionary "${vars.dictionary}" --nchs "${vars.nchs}" --lines "${vars.lines}"
        --path "orphanet=${vars.orphanet_en}" --optional ../shared/data
    deps: [configs/en.cfg, prepared/en/train.spacy, prepared/en/dev.spacy]
    outputs: [training/en/model-best]

  - name: evaluate-english
    help: "Score it"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 evaluate "${vars.dev}" --default "${vars.minnesota}/dev.csv"
        --model training/en/model-best -o metrics/en.json
    deps: [training/en/model-best]
    outputs: [metrics/en.json]

  - name: ship-english
    help: "Export it to en_icd10/, unless it was trained on your files"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow ship training/en/model-best en_icd10 configs/en_card.json
        metrics/en.json --unless "${vars.train}"
    deps: [training/en/model-best, configs/en_card.json, metrics/en.json]

  - name: package-english
    help: "Build its wheel, without training text or local paths"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow package training/en/model-best packages icd10_${vars.name}
        --version ${vars.version}
    deps: [training/en/model-best]

  - name: convert-french
    help: "Convert the invented French sample, or your files"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 convert "${vars.train}" prepared/fr/train.spacy
        --default corpus/fr/train.csv --lang fr --code-set "${vars.code_set}"
      - >-
        python -m spacy_icd10 convert "${vars.dev}" prepared/fr/dev.spacy
        --default corpus/fr/dev.csv --lang fr --code-set "${vars.code_set}"
    outputs: [prepared/fr/train.spacy, prepared/fr/dev.spacy]

  - name: train-french
    help: "Train a French pipeline"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow train configs/fr.cfg prepared/fr training/fr
        --steps "${vars.steps}" --epochs 10 --least-steps 2400 --code-set "${vars.code_set}"
        --dictionary "${vars.dictionary}" --nchs "${vars.nchs}"
        --path "orphanet=${vars.orphanet_fr}" --path "orphanet_en=${vars.orphanet_en}"
        --optional ../shared/data
    deps: [configs/fr.cfg, prepared/fr/train.spacy, prepared/fr/dev.spacy]
    outputs: [training/fr/model-best]

  - name: evaluate-french
    help: "Score it"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 evaluate "${vars.dev}" --default corpus/fr/dev.csv
        --model training/fr/model-best -o metrics/fr.json
    deps: [training/fr/model-best]
    outputs: [metrics/fr.json]

  - name: ship-french
    help: "Export it to fr_icd10/, unless it was trained on your files"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow ship training/fr/model-best fr_icd10 configs/fr_card.json
        metrics/fr.json --unless "${vars.train}"
    deps: [training/fr/model-best, configs/fr_card.json, metrics/fr.json]

  - name: package-french
    help: "Build its wheel"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow package training/fr/model-best packages icd10_${vars.name}
        --version ${vars.version}
    deps: [training/fr/model-best]

  - name: clef
    help: "Rerun both papers on the CLEF eHealth corpora: --vars.corpus FOLDER"
    no_skip: true
    script:
      - >-
        python -m experiments clef "${vars.corpus}" training/clef
        --kfu-epochs "${vars.kfu_epochs}" --set "${vars.kfu_settings}" --gpu-id ${vars.gpu_id}
    outputs: [training/clef/scores.json]

  - name: convert-papers
    help: "Convert the Minnesota certificates, or your files, by certificate and by line"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 convert "${vars.train}" prepared/papers/train.spacy
        --default "${vars.minnesota}/train.csv"
      - >-
        python -m spacy_icd10 convert "${vars.train}" prepared/papers/lines.spacy
        --default "${vars.minnesota}/train.csv" --align
      - >-
        python -m spacy_icd10 convert "${vars.dev}" prepared/papers/dev.spacy
        --default "${vars.minnesota}/dev.csv"
    outputs: [prepared/papers/train.spacy, prepared/papers/lines.spacy, prepared/papers/dev.spacy]

  - name: vectors
    help: "Train KFU's CBOW vectors on any text: --vars.text FILE"
    script:
      - python -m spacy_icd10 workflow vectors "${vars.text}" prepared/papers/vectors
    deps: ["${vars.text}"]
    outputs: [prepared/papers/vectors]

  - name: ablations
    help: "Score each paper's systems and ablations, as metrics/papers/table.md"
    no_skip: true
    script:
      - >-
        python -m experiments ablations prepared/papers metrics/papers --kfu-steps ${vars.kfu_steps}
        --set "${vars.kfu_settings}" --only "${vars.only}" --jobs ${vars.jobs} --gpu-id ${vars.gpu_id}
    deps: [prepared/papers/train.spacy, prepared/papers/lines.spacy, prepared/papers/dev.spacy, prepared/papers/vectors]
    outputs: [metrics/papers/table.md]

  - name: cross-validate
    help: "Score KFU by 5-fold cross-validation, after convert-papers and vectors"
    no_skip: true
    script:
      - >-
        python -m spacy_icd10 workflow cross-validate configs/kfu.cfg prepared/papers/lines.spacy
        metrics/kfu_folds.json --set paths.vectors=prepared/papers/vectors --set "${vars.kfu_settings}"
        --gpu-id ${vars.gpu_id}
    deps: [prepared/papers/lines.spacy, prepared/papers/vectors]
    outputs: [metrics/kfu_folds.json]
