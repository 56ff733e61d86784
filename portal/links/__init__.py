"""Links to other systems: signed outgoing messages through an outbox, and verified incoming messages."""
