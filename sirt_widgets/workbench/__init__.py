"""The linked workbench that `explore` opens."""
