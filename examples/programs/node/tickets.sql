CREATE TABLE tickets (id int PRIMARY KEY, thread text NOT NULL, fence bigint NOT NULL DEFAULT 0);
INSERT INTO tickets VALUES (7, 'My printer is on fire.');
