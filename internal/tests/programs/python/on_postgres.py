"""The counter on each of PostgreSQL's drivers. Its lock is a row of leases. Every value here is an integer."""

import asyncio


class Store:
    is_asynchronous = False

    def __init__(self, url):
        self.url = url

    async def try_lock(self):
        row = await self.do("""UPDATE leases SET token = token + 1, expires_at = now() + interval '10s'
            WHERE id = 7 AND expires_at <= now() RETURNING token""")
        return row and row[0]

    async def unlock(self, token):
        await self.do(f"UPDATE leases SET expires_at = now() WHERE id = 7 AND token = {token}")

    async def read(self, check, token):
        columns = "value, version, fence"
        statements = {
            "token": f"UPDATE counter SET fence = {token} WHERE id = 7 AND fence <= {token} RETURNING {columns}",
            "fence": f"UPDATE counter SET fence = fence + 1 WHERE id = 7 RETURNING {columns}",
        }
        return await self.do(statements.get(check, f"SELECT {columns} FROM counter WHERE id = 7"))

    async def write(self, check, value, version, fence):
        update = f"UPDATE counter SET value = {value + 1}, version = version + 1 WHERE id = 7"
        statements = {
            "version": f"{update} AND version = {version}",
            "token": f"{update} AND fence = {fence}",
            "fence": f"{update} AND fence = {fence}",
            "increment": "UPDATE counter SET value = value + 1 WHERE id = 7",
        }
        await self.do(statements.get(check, update))


class Asyncpg(Store):
    is_asynchronous = True
    pool = None

    async def do(self, statement):
        import asyncpg

        self.pool = self.pool or await asyncpg.create_pool(self.url, min_size=1, max_size=2)
        return await self.pool.fetchrow(statement, timeout=20)


class Psycopg2(Store):
    connection = None

    def connect(self):
        import psycopg2

        return psycopg2.connect(self.url, connect_timeout=10)

    async def do(self, statement):
        if self.connection is None or self.connection.closed:
            self.connection = self.connect()
            self.connection.autocommit = True
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.description and cursor.fetchone()


class Psycopg(Psycopg2):
    def connect(self):
        import psycopg

        return psycopg.connect(self.url, connect_timeout=10)


class PsycopgAsync(Store):
    is_asynchronous = True

    async def do(self, statement):
        import psycopg

        async with asyncio.timeout(20), await psycopg.AsyncConnection.connect(self.url) as connection:
            cursor = await connection.execute(statement)
            return cursor.description and await cursor.fetchone()


class AlchemyPsycopg2(Store):
    driver = "psycopg2"

    def __init__(self, url):
        import sqlalchemy

        self.engine = sqlalchemy.create_engine(url.replace("postgres", "postgresql+" + self.driver, 1))

    async def do(self, statement):
        with self.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.returns_rows and result.first()


class AlchemyPsycopg(AlchemyPsycopg2):
    driver = "psycopg"


class AlchemyAsyncpg(Store):
    is_asynchronous = True

    def __init__(self, url):
        from sqlalchemy.ext.asyncio import create_async_engine

        self.engine = create_async_engine(url.replace("postgres", "postgresql+asyncpg", 1).partition("?")[0])

    async def do(self, statement):
        async with self.engine.begin() as connection:
            result = await connection.exec_driver_sql(statement)
            return result.returns_rows and result.first()
