"""The constants that define cached features. Changing one needs a new RECIPE name."""

RECIPE = "dinov2-small-1"
CROP_SIZE = 168
THUMBNAIL_SIZE = 56
GRID = 6
LAYER_CHANNELS = {12: 128, 6: 64}

REGION_ROWS = {"brows": 0.2, "eyes": 0.37, "cheeks": 0.47, "mouth": 0.8, "chin": 0.9, "face": None}
"""Each region's height in the crop, from the top. These can change without a new RECIPE."""
