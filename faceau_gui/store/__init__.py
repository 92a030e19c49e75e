"""The project file: schema, migrations and transactions."""
