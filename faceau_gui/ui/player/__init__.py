"""The picture, the neutral face beside it, and the bar below them."""
