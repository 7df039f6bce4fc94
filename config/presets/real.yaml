# The ten labelled sets of docs/results.md, which gives their sources. Each is a file in `real/`,
# with the columns `label` and `text`.
results: results/real
seeds: [0]
replies: results/reference/replies
datasets: [it_tickets, bitext_support, dstc_insurance, curekart_oos, nhs_survey, covid_questions, job_titles, ar_banking, zh_tnews, de_gnad]

catalog:
  it_tickets: {path: real/it_tickets.tsv, text: text, label: label, raw: true}
  bitext_support: {path: real/bitext_support.tsv, text: text, label: label, raw: true}
  dstc_insurance: {path: real/dstc_insurance.tsv, text: text, label: label, raw: true}
  curekart_oos: {path: real/curekart_oos.tsv, text: text, label: label, raw: true}
  nhs_survey: {path: real/nhs_survey.tsv, text: text, label: label, raw: true}
  covid_questions: {path: real/covid_questions.tsv, text: text, label: label, raw: true}
  job_titles: {path: real/job_titles.tsv, text: text, label: label, raw: true}
  ar_banking: {path: real/ar_banking.tsv, text: text, label: label, raw: true, language: ar}
  zh_tnews: {path: real/zh_tnews.tsv, text: text, label: label, raw: true, language: zh}
  de_gnad: {path: real/de_gnad.tsv, text: text, label: label, raw: true, language: de}
