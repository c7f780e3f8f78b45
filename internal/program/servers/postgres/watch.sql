-- How simrun sees what programs do to the tables under `records`. It is run after the user's setup.
CREATE SCHEMA fencesim;

-- Each row that a statement looks at or writes is told to its own connection, where simrun takes it out of the stream.
CREATE FUNCTION fencesim.saw(name text, item jsonb) RETURNS boolean LANGUAGE plpgsql STABLE COST 10000 AS $$
BEGIN
	RAISE INFO 'fencesim' USING DETAIL = json_build_object('Table', name, 'New', item);
	RETURN true;
END $$;

-- A notification is sent only at the commit, so it shows which of those writes have landed.
CREATE FUNCTION fencesim.wrote() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
	id text := gen_random_uuid();
BEGIN
	RAISE INFO 'fencesim' USING DETAIL = json_build_object('Table', TG_ARGV[0], 'ID', id, 'Old', to_jsonb(OLD), 'New', to_jsonb(NEW));
	PERFORM pg_notify('fencesim', id);
	RETURN NULL;
END $$;

CREATE PROCEDURE fencesim.watch(name text) LANGUAGE plpgsql AS $$
DECLARE
	watched regclass := name::regclass;
	bare name := (SELECT relname FROM pg_class WHERE oid = watched);
BEGIN
	IF NOT (SELECT relrowsecurity FROM pg_class WHERE oid = watched) THEN
		EXECUTE format('CREATE POLICY fencesim_all ON %s USING (true)', watched);
	END IF;
	EXECUTE format('CREATE POLICY fencesim_saw ON %s AS RESTRICTIVE FOR SELECT USING (fencesim.saw(%L, to_jsonb(%I.*)))',
		watched, name, bare);
	EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', watched);
	EXECUTE format('CREATE TRIGGER fencesim AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW '
		'EXECUTE FUNCTION fencesim.wrote(%L)', watched, name);
END $$;

-- This copies every table, and returns the statements that bring the tables and sequences back to how they are now.
CREATE FUNCTION fencesim.keep() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	item record;
	tables text;
	refill text := '';
BEGIN
	FOR item IN
		SELECT c.oid, c.oid::regclass AS name, c.relkind, (
			SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
			WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'S') AND n.nspname !~ '^(pg_|information_schema$|fencesim$)'
	LOOP
		IF item.relkind = 'S' THEN
			EXECUTE format('CREATE TABLE fencesim.kept_%s AS SELECT last_value, is_called FROM %s', item.oid, item.name);
			refill := refill || format('SELECT setval(%s, last_value, is_called) FROM fencesim.kept_%1$s;', item.oid);
		ELSE
			EXECUTE format('CREATE TABLE fencesim.kept_%s AS TABLE ONLY %s', item.oid, item.name);
			tables := concat_ws(', ', tables, item.name);
			refill := refill || format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM fencesim.kept_%s;',
				item.name, item.columns, item.oid);
		END IF;
	END LOOP;
	RETURN concat('SET LOCAL session_replication_role = replica;', 'TRUNCATE ' || tables || ';', refill);
END $$;

-- This takes away everything that the setup or a program has made, and this schema too.
CREATE PROCEDURE fencesim.drop_all() LANGUAGE plpgsql AS $$
DECLARE
	item name;
BEGIN
	FOR item IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' LOOP
		EXECUTE format('DROP SCHEMA %I CASCADE', item);
	END LOOP;
	CREATE SCHEMA public;
END $$;

LISTEN fencesim;
