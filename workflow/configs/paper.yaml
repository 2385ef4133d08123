# The data sets of the DIVCLUS-T study:
#
#     make run ARGS="--configfile workflow/configs/paper.yaml"
#
# Solar Flare is not bundled, so it is downloaded from UCI, or from the mirror that `source` names.
datasets: [glass, abalone, zoo, flare, cmc, protein]

# Pima was withdrawn over consent. If you hold a copy, add pima to `datasets` and give its path.
# It must have the eight measurements in their original order, and then the class.
#
# catalogue:
#   pima:
#     path: pima-indians-diabetes.data
#     header: false  # true if its first row holds names
