# The workflow is in workflow/Snakefile. An included file cannot set the default target.


include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        rules.all.input,
