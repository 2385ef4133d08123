"""The colours and shapes that the figures and the page share."""

INK = "#1f2933"
MUTED = "#5b6570"
RULE = "#dde1e6"

# Okabe and Ito's set for colour-blind readers, with a darker yellow and a grey for its black,
# and then shades from Paul Tol's sets, mostly darker.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b6b6b", "#b8a900"),
    *("#117733", "#882255", "#000000", "#332288", "#661100", "#ddcc77"),
)

# Polygons around the origin, y upwards. Five shapes and 14 colours tell 70 clusters apart.
SHAPES = (
    ((1, 0), (0.7, 0.7), (0, 1), (-0.7, 0.7), (-1, 0), (-0.7, -0.7), (0, -1), (0.7, -0.7)),
    ((0, 1.2), (-1.15, -0.85), (1.15, -0.85)),
    ((0.85, 0.85), (-0.85, 0.85), (-0.85, -0.85), (0.85, -0.85)),
    ((0, 1.25), (-1.05, 0), (0, -1.25), (1.05, 0)),
    ((0, -1.2), (1.15, 0.85), (-1.15, 0.85)),
)
