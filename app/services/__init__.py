"""What the app does, one area a module. Views and commands only call these."""
