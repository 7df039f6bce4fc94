# For the Snakemake workflow catalog's page on how to deploy this workflow.
usage:
  mandatory-flags:
    desc: >-
      Install the package first, at the workflow's version, into the environment that runs
      Snakemake: the rules import it to plan their jobs. config/README.md has the command.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
