"""Other files than the project: tables, other tools' codes, figures and reports.

`catalogue` lists what can be imported, and `reading` chooses the reader for a file.
"""
