# The way in from a checkout. Another project imports workflow/Snakefile as a module.


include: "workflow/Snakefile"


# Snakemake takes no default target from an included file.
workflow.default_target = "all"
