"""The numerical core of sirt-widgets. Users import `sirt_widgets`."""
