# The ten labelled sets of real texts, for real.csv, teacher.csv and audit.csv.
# datasets.yaml gives their sources.
results: results/real
seeds: [0]
replies: results/reference/replies
datasets: [it_tickets, bitext_support, dstc_insurance, curekart_oos, nhs_survey, covid_questions, job_titles, ar_banking, zh_tnews, de_gnad]
