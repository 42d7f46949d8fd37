-- The source, at an address that is the same everywhere, since the ledger knows it by that.
CREATE TABLE IF NOT EXISTS stopped(id int PRIMARY KEY, v varchar(9)) AS SELECT x, 'new' FROM system_range(1, 6);
CREATE TABLE IF NOT EXISTS marked(id int PRIMARY KEY, v varchar(9)) AS VALUES (1, 'new'), (5000, 'new'), (9000, 'new');
