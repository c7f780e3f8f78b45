"""The first process writes after its lease has expired. The arguments are the statements with which each one reads."""

import os
import socket
import sys
import time

import psycopg2

STATEMENTS = {
    "take": "UPDATE counter SET fence = fence + 1 WHERE id = 7 RETURNING value",
    "fence": "UPDATE counter SET fence = fence + 1 WHERE id = 7",
    "look": "SELECT value FROM counter WHERE id = 7",
}

is_first = socket.gethostname().endswith("-1")
connection = psycopg2.connect(os.environ["STORE"])
connection.autocommit = True
cursor = connection.cursor()
time.sleep(0 if is_first else 15)
cursor.execute("UPDATE leases SET token = token + 1, expires_at = now() + interval '10s' WHERE id = 7")
for word in sys.argv[1 if is_first else 2].split("-"):
    cursor.execute(STATEMENTS.get(word, word))
if is_first:
    time.sleep(30)
    cursor.execute("UPDATE counter SET value = 1 WHERE id = 7")
