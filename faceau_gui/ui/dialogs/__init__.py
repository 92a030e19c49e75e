"""Dialogs that the coder asks for. None ever interrupts coding."""
