"""The study's report, which `page` puts together from its sections."""
