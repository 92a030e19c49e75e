"""Commands that fetch, train and measure the model."""
