"""The timeline: lanes of codes and suggestions against frames."""
