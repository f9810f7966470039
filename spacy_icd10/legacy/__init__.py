"""Opens the pipelines that 0.1.0 and 0.2.0 saved, in format 1.

Those read a certificate whole and gave its record axis. Most of their components become today's as they are
loaded (`migration`). Their network and their selector have no counterpart, and are kept here for coding only.
Nothing else imports this package, except `Component.from_bytes` when it meets that format.
"""
