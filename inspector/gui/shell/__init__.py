"""The application and its main window, with the actions that tie the parts together."""
