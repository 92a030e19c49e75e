"""Features, the label prior, the classifier and GDONTF."""
