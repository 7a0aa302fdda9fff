"""Live channels: their connections, and turning decisions into actions on a platform."""
