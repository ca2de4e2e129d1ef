"""The database: models, migrations, evidence and the queue."""
