"""Shares of time from suggestions, corrected by the audit, so that not all need be coded."""
