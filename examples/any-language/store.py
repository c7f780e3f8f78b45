"""A fenced table on SQLite. It cannot ask the coordinator, so it remembers the highest token."""

import sqlite3

import fencesim


class Store:
    def __init__(self, run):
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.execute("CREATE TABLE records (name TEXT PRIMARY KEY, value INT, version INT, stamp INT, token INT)")

    def create(self, record):
        self.db.execute("INSERT INTO records VALUES (:resource, :value, :version, 0, :highest_token)", vars(record))

    def read(self, request):
        if request.token is not None:  # a new owner's read shuts the old owner out
            raised = self.db.execute(
                "UPDATE records SET token = :token WHERE name = :resource AND token <= :token", vars(request)
            )
            if raised.rowcount == 0:
                raise fencesim.Refused("stale_token")
        return self.record(request.resource)

    def commit(self, request):
        written = self.db.execute(
            """UPDATE records SET value = :value, stamp = :stamp, version = version + 1, token = :token
               WHERE name = :resource AND version = :expected AND token <= :token""",
            vars(request),
        )
        if written.rowcount == 0:
            raise fencesim.Refused(*self.reasons(request))
        return self.record(request.resource)

    def record(self, name):
        return self.db.execute("SELECT value, version, stamp FROM records WHERE name = ?", [name]).fetchone()

    def reasons(self, request):
        if request.expected is None or request.token is None:
            return ["missing_precondition"]
        rows = self.db.execute("SELECT version, token FROM records WHERE name = ?", [request.resource])
        version, token = rows.fetchone()
        failed = {"version_conflict": version != request.expected, "stale_token": token > request.token}
        return [reason for reason in failed if failed[reason]]

    def close(self):
        self.db.close()


fencesim.serve_target(Store)
