CREATE TABLE leases (id int PRIMARY KEY, token bigint DEFAULT 0, expires_at timestamptz DEFAULT '-infinity');
CREATE TABLE counter (id int PRIMARY KEY, value bigint DEFAULT 0, version bigint DEFAULT 0, fence bigint DEFAULT 0);
CREATE TABLE jobs (
	id serial PRIMARY KEY,
	done boolean DEFAULT false,
	owner text,
	attempt int DEFAULT 0,
	expires_at timestamptz DEFAULT '-infinity'
);
INSERT INTO leases VALUES (7);
INSERT INTO counter VALUES (7);
INSERT INTO jobs (done) VALUES (false), (false), (false);
