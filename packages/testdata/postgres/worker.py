"""Raises a price by writing back what it read, which loses another worker's update."""

import os
import time

import psycopg2

connection = psycopg2.connect(os.environ["DATABASE_URL"])
connection.autocommit = True
with connection.cursor() as cursor:
    cursor.execute("SELECT price FROM orders WHERE id = 7")
    (price,) = cursor.fetchone()
    time.sleep(120)
    cursor.execute("UPDATE orders SET price = %s WHERE id = 7", [price + 1])
connection.close()
