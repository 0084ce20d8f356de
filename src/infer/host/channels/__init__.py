"""Messengers, each of which implements core.channels.Channel."""
