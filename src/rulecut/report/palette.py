"""The colours and shapes that the figures and the page share."""

INK = "#1f2933"
MUTED = "#5b6570"
RULE = "#dde1e6"

# Okabe and Ito's set for colour-blind readers, with a darker yellow and a grey for its black.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b6b6b", "#b8a900")

# Polygons around the origin, y upwards. Five shapes and eight colours tell 40 clusters apart.
SHAPES = (
    ((1, 0), (0.7, 0.7), (0, 1), (-0.7, 0.7), (-1, 0), (-0.7, -0.7), (0, -1), (0.7, -0.7)),
    ((0, 1.2), (-1.15, -0.85), (1.15, -0.85)),
    ((0.85, 0.85), (-0.85, 0.85), (-0.85, -0.85), (0.85, -0.85)),
    ((0, 1.25), (-1.05, 0), (0, -1.25), (1.05, 0)),
    ((0, -1.2), (1.15, 0.85), (-1.15, 0.85)),
)
