# Have `infer daemon` wake the agent at an interval.
#
# enabled: true
# interval: 1h
# initial_delay: 1m
# prompt: Look for work that is pending, and do it.
