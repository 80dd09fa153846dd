"""One person's path of skills, among the group's."""
