"""Reading live chat from Twitch and YouTube, and carrying out decisions there."""
