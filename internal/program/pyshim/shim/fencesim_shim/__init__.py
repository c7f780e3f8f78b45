"""Puts an unmodified Python program under the protocol of docs/process-protocol.md.

Threads and sockets stay real, so OpenSSL and libpq work unchanged. What is replaced is waiting, the clocks, randomness
and dialing. Start reading at `scheduler`.
"""
