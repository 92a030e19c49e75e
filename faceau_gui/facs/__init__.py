"""FACS codes, spans and label matrices. Depends on numpy only."""
