# Every dataset that the workflow knows. Add your own under `catalog` in any config file:
# docs/workflow.md has an example, and docs/config.md every key.
# The public ones are `raw`, so that scores compare with published ones.
catalog:
  # Model-written and model-labelled support messages, with made-up dates and channels.
  example:
    path: example
    text: text
    label: label
    k: 8

  # The paper's eight, as distributed by Rakib et al. (2020). They state no licence:
  # download them, and do not pass them on.
  agnews:
    file: agnews.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/agnewsdataraw-8000
    sha256: 9a3ecfb3d5daef1cdef2fa1cc23d1f1c23784220116c39072d6d8422f5781c06
    raw: true
    format: rakib
    k: 4
  stackoverflow:
    file: stackoverflow.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/stackoverflow/stackoverflow_true_text
    sha256: e683a764d1c05828ee13828695fb273c3d61991b853af716da383061356e9ff5
    raw: true
    format: rakib
    k: 20
  biomedical:
    file: biomedical.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/biomedical/biomedical_true_text
    sha256: a52cc072e35bfac1a971880ff3222239438cea24571b8910dd549f1831b34a04
    raw: true
    format: rakib
    k: 20
  searchsnippets:
    file: searchsnippets.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/search_snippets/search_snippets_true_text
    sha256: e39dbcb5d956c2a34d1a68727c18b05646dfd4921857f7f61beccf6481e94787
    raw: true
    format: rakib
    k: 8
  tweet:
    file: tweet.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/tweet-original-order.txt
    sha256: bd63058a56d4b2ff35eca50db6fdbdf51d4dbc222e16604cbcaad813c2831479
    raw: true
    format: rakib
    k: 89
  googlenews_ts:
    file: googlenews_ts.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/TS
    sha256: a2bd94663542b849477b0a2a95a23626a7c8af50d50978056159997ddd800065
    raw: true
    format: rakib
    k: 152
  googlenews_s:
    file: googlenews_s.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/S
    sha256: 004e6210fbfcd11414f27b8bb6a83df6051bb8449c063b9d77955e2df0294082
    raw: true
    format: rakib
    k: 152
  googlenews_t:
    file: googlenews_t.tsv
    url: https://raw.githubusercontent.com/rashadulrakib/short-text-clustering-enhancement/f363b66e6fd51f9dd1db679d2a9ce55538ab9868/data/T
    sha256: 4b4a5feeaa35e7e96e08203fe44f0b5b136c7d1e01eba3a282d25ae4ecae8f8c
    raw: true
    format: rakib
    k: 152

  # Spanish product titles (Zenodo 10.5281/zenodo.7864711, CC0 as its authors state).
  # They stand in for the paper's private MX set, and are never compared with its figures.
  mercadona:
    file: mercadona.csv
    url: https://raw.githubusercontent.com/JosemiGT/Rastrea-Mercado/d43f7714ce473cfe70315af0f0476f3f65b4323e/dataset/20230424_datos_mercadona_api.csv
    sha256: b0a2665fb0d1cbeeefdb7426146a748ddffaea69830267e0343c9feb7d1723d0
    raw: true
    text: product_description
    label: group_name
    unambiguous: true
    language: es
    k: 141
    averaged: false

  # Intents, outside Table 3: BANKING77 (PolyAI, CC BY 4.0) and CLINC150 (Larson et al., 2019,
  # CC BY 3.0). Each is its training split, and names the entry of its test split.
  banking77:
    file: banking77_train.csv
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/train.csv
    sha256: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
    raw: true
    text: text
    label: category
    k: 77
    averaged: false
    test: banking77_test
  banking77_test:
    file: banking77_test.csv
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/test.csv
    sha256: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
    raw: true
    text: text
    label: category
    k: 77
    averaged: false
  clinc150:
    file: clinc150.json
    url: https://raw.githubusercontent.com/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json
    sha256: 36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0
    raw: true
    format: clinc
    k: 150
    averaged: false
    test: clinc150_test
  clinc150_test:
    file: clinc150.json
    url: https://raw.githubusercontent.com/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json
    sha256: 36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0
    raw: true
    format: clinc
    split: test
    k: 150
    averaged: false

  # The ten sets of real texts, for presets/real.yaml. Some licences forbid passing the texts on.
  #
  # The published figures are from prepared samples, in which long numbers and doctors' names were
  # replaced, and whose draw is not recorded. Each is used where CEIL_DATA has it as `file`.
  # Otherwise a sample is drawn from `upstream`: distinct texts, in classes of five or more, and of
  # those the first 3,000 by their hashes. Its scores will differ, and real.csv says which it was.
  # The `upstream` entries have been tested on stand-ins only, and never on these addresses.
  # IT service tickets: Adison Goh, IT Service Ticket Classification Dataset (Kaggle). Licence: CC0
  # (data/README.md).
  it_tickets:
    file: real/it_tickets.tsv
    sha256: f16a17cfcaa9cf58b92bcd0f88cb0e171ef9938ad186edae785ab4972ebb8013
    upstream:
      urls:
        - https://raw.githubusercontent.com/Lunalykaya/IT-Service-Ticket-Classification/8603bdc49c1b56ec881e4bb954a2d0905a749e2f/data/test_data.csv
      text: Document
      label: Topic_group
    <<: &sample {text: text, label: label, raw: true, averaged: false}
    k: 8
  # Support queries: Bitext Innovations. Licence: CDLA-Sharing-1.0.
  bitext_support:
    file: real/bitext_support.tsv
    sha256: 26f87441d98876e21b2c4634650f6dec8e636f0b9acdd9cb3ec88fe8538ea005
    upstream:
      urls:
        - https://raw.githubusercontent.com/bitext/customer-support-llm-chatbot-training-dataset/8b6ca3d9559a4a9abab94f7978fae67019215a82/data/train/Bitext_Sample_Customer_Support_Training_Dataset.csv
      text: instruction
      label: intent
    <<: *sample
    k: 27
  # Insurance queries: Gung et al. 2023, DSTC11 Track 2 (Amazon). Licence: CDLA-Permissive-2.0.
  dstc_insurance:
    file: real/dstc_insurance.tsv
    sha256: 65fbede125fcafd27e9fd149d458913bd2072b001d46c344a137e171a0984a09
    upstream:
      urls:
        - https://raw.githubusercontent.com/amazon-science/dstc11-track2-intent-induction/969b95a0d7365fbc6cd0e05989f1be6b44e6680c/dstc11/development/test-utterances.jsonl
      text: utterance
      label: intent
      format: jsonl
    <<: *sample
    k: 22
  # A shop's chat queries, half of them out of scope: Arora et al. 2020, HINT3 (Haptik). Licence:
  # ODbL-1.0.
  curekart_oos:
    file: real/curekart_oos.tsv
    sha256: 4d0d15966e16f095a96500cc2593223fc203c54f53eb27dd1a2c88cfe3c5e42a
    upstream:
      urls:
        - https://raw.githubusercontent.com/hellohaptik/HINT3/99965c892ea9a6801a87083d3861b0b04c91a4e7/dataset/v2/test/curekart_test.csv
      text: sentence
      label: label
    <<: *sample
    k: 17
  # Patients' survey answers: NHS England and The Strategy Unit, pxtextmining. Licence: MIT
  # (repository); its Care Opinion data CC BY-NC-SA 4.0.
  nhs_survey:
    file: real/nhs_survey.tsv
    sha256: 47840aa678aa8f23ec2270df686122a2a1af4fb9822d606231d182e61b2ad7c1
    upstream:
      urls:
        - https://raw.githubusercontent.com/The-Strategy-Unit/pxtextmining/ba6c0a2f10ca9bb3b964b72afe6047b463095c75/datasets/phase_1/text_data.csv
      text: feedback
      label: subcategory
      classes: 36
    <<: *sample
    k: 36
  # Questions about COVID-19: Wei, Huang, Vosoughi and Wei 2020, COVID-Q. Licence: GPL-3.0 (README).
  covid_questions:
    file: real/covid_questions.tsv
    sha256: d775199f2ab581d083cf276bcfda94406bba69aa583b1bfa04a48f8a26e7de0d
    upstream:
      urls:
        - https://raw.githubusercontent.com/JerryWei03/COVID-Q/73dfa475e8a03c5c74223c2c37d85b87fae7dca7/final_master_dataset.csv
      text: Question
      label: Question ID
    <<: *sample
    k: 119
  # Job titles: Decorte et al. 2021, JobBERT. Licence: none stated.
  job_titles:
    file: real/job_titles.tsv
    sha256: c56ca2e48fda85d9f260b30745094516b7f7f22f306d9ea76bc6cba2497562bd
    upstream:
      urls:
        - https://raw.githubusercontent.com/jensjorisdecorte/JobBERT-evaluation-dataset/127d5e4c378506b498d8591b09f4c1237a94135b/titles.csv
        - https://raw.githubusercontent.com/jensjorisdecorte/JobBERT-evaluation-dataset/127d5e4c378506b498d8591b09f4c1237a94135b/titles.test.csv
      text: vacancyTitle
      label: conceptUri
      classes: 60
    <<: *sample
    k: 60
  # Arabic banking queries: Jarrar et al. 2023, ArBanking77 (SinaLab, Birzeit University). Licence:
  # CC BY-SA 4.0.
  ar_banking:
    file: real/ar_banking.tsv
    sha256: 983333ceb60e0af0effc038da55922e33ffe138637cc24fa97cd4052e968c519
    upstream:
      urls:
        - https://raw.githubusercontent.com/SinaLab/ArBanking77/2e3a5639e254bc28828ed0af6d3059d64d3b97fc/data/Banking77_Arabized_MSA_test.csv
      text: text
      label: label
    <<: *sample
    language: ar
    k: 77
  # Chinese headlines: Xu et al. 2021, FewCLUE (TNEWS). Licence: none stated.
  zh_tnews:
    file: real/zh_tnews.tsv
    sha256: 5dc4bd09eda6dd2c347ddb98acdcbf0671c8668d67300a30d37177cb9e128860
    upstream:
      urls:
        - https://raw.githubusercontent.com/CLUEbenchmark/FewCLUE/62a02c6f31cf32814cfe522f78ef088228840f8d/datasets/tnews/test_public.json
        - https://raw.githubusercontent.com/CLUEbenchmark/FewCLUE/62a02c6f31cf32814cfe522f78ef088228840f8d/datasets/tnews/train_few_all.json
        - https://raw.githubusercontent.com/CLUEbenchmark/FewCLUE/62a02c6f31cf32814cfe522f78ef088228840f8d/datasets/tnews/dev_few_all.json
      text: sentence
      label: label_desc
      format: jsonl
    <<: *sample
    language: zh
    k: 15
  # The openings of German news articles: Timo Block, 10kGNAD; One Million Posts Corpus (OFAI, Der
  # Standard). Licence: CC BY-NC-SA 4.0.
  de_gnad:
    file: real/de_gnad.tsv
    sha256: 188789e0740c554971a60a69599f70bc29efd742066d5118e3cb1ce9b41da164
    upstream:
      urls:
        - https://raw.githubusercontent.com/tblock/10kGNAD/da845fe4a16f02a8de10903ffbc636d1c8d21862/test.csv
      text: text
      label: label
      options: {sep: ";", quotechar: "'", names: [label, text]}
      characters: 300
    <<: *sample
    language: de
    k: 9
