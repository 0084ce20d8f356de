"""Models behind a vendor's own agent program, which holds the sign-in.

Such a program runs a loop of its own. It is given none of its tools and all of ours, and each call that it makes is
kept waiting until our loop has judged it, run it and asked for the next reply.
"""
