CREATE TABLE orders (id int PRIMARY KEY, price int NOT NULL);
INSERT INTO orders VALUES (7, 100);
