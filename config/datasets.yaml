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
