CREATE TABLE orders (id int PRIMARY KEY, notes text NOT NULL, fence bigint NOT NULL DEFAULT 0);
INSERT INTO orders VALUES (7, 'Two lamps.');
