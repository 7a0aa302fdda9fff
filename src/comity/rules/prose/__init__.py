"""From a channel's rules in prose to a rules file."""
