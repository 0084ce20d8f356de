"""The daemon: channels, schedules, the heartbeat and queued batches, as jobs that survive a crash."""
