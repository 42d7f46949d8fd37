-- The columns of Oracle's dictionary that the connector reads, over H2's INFORMATION_SCHEMA.
CREATE SCHEMA sys;
SET SCHEMA sys;

CREATE TABLE marks (sid int PRIMARY KEY, client_info varchar(64));
CREATE TABLE all_external_tables (owner varchar, table_name varchar);
CREATE TABLE all_mviews (owner varchar, mview_name varchar);
CREATE TABLE all_synonyms (owner varchar, synonym_name varchar, table_owner varchar, table_name varchar, db_link varchar);
CREATE TABLE all_ind_expressions (index_owner varchar, index_name varchar, column_position int, column_expression varchar);
CREATE TABLE all_tab_privs (table_schema varchar, table_name varchar, privilege varchar);
CREATE TABLE all_col_privs (table_schema varchar, table_name varchar, privilege varchar);
CREATE TABLE all_policies (object_owner varchar, object_name varchar, sel varchar, enable varchar);
CREATE TABLE all_source (owner varchar, type varchar, name varchar, line int, text varchar);
CREATE TABLE all_tab_comments (owner varchar, table_name varchar, comments varchar);
CREATE TABLE session_privs (privilege varchar);
CREATE TABLE v$option (parameter varchar, "VALUE" varchar);

CREATE VIEW gv$session AS
SELECT sid, 1 serial#, 1 inst_id, client_info, CURRENT_SCHEMA username, 'ACTIVE' status FROM marks;

CREATE VIEW all_users AS
SELECT schema_name username, CASE WHEN schema_name LIKE 'TEST%' THEN 'N' ELSE 'Y' END oracle_maintained
FROM information_schema.schemata;

CREATE VIEW all_objects AS
SELECT table_schema owner, table_name object_name, DECODE(table_type, 'VIEW', 'VIEW', 'TABLE') object_type,
  ORA_HASH(table_name) object_id, TIMESTAMP '2000-01-01 00:00:00' last_ddl_time
FROM information_schema.tables;

CREATE VIEW all_tables AS
SELECT table_schema owner, table_name, 'N' temporary, 'NO' dropped, 'NO' nested, 'N' secondary, 'NO' partitioned,
  CAST(NULL AS varchar) iot_name, CAST(NULL AS varchar) iot_type, 'DISABLED' row_movement,
  CAST(remarks AS bigint) num_rows, CAST(NULL AS int) avg_row_len
FROM information_schema.tables WHERE table_type = 'BASE TABLE';

CREATE VIEW all_views AS
SELECT table_schema owner, table_name view_name, view_definition text FROM information_schema.views;

CREATE VIEW all_tab_cols AS
SELECT table_schema owner, table_name, column_name, ordinal_position column_id, ordinal_position internal_column_id,
  CASE data_type
    WHEN 'NUMERIC', 'DECFLOAT', 'INTEGER', 'BIGINT' THEN 'NUMBER'
    WHEN 'REAL' THEN 'BINARY_FLOAT'
    WHEN 'DOUBLE PRECISION' THEN 'BINARY_DOUBLE'
    WHEN 'CHARACTER VARYING' THEN 'VARCHAR2'
    WHEN 'CHARACTER' THEN 'CHAR'
    WHEN 'CHARACTER LARGE OBJECT' THEN 'CLOB'
    WHEN 'BINARY VARYING' THEN 'RAW'
    WHEN 'BINARY LARGE OBJECT' THEN 'BLOB'
    WHEN 'TIMESTAMP' THEN DECODE(datetime_precision, 0, 'DATE', 'TIMESTAMP(' || datetime_precision || ')')
    WHEN 'TIMESTAMP WITH TIME ZONE' THEN 'TIMESTAMP(' || datetime_precision || ') WITH TIME ZONE'
    ELSE data_type
  END data_type,
  character_maximum_length char_length, 'C' char_used, character_maximum_length data_length,
  DECODE(data_type, 'NUMERIC', numeric_precision) data_precision, numeric_scale data_scale,
  LEFT(is_nullable, 1) nullable, DECODE(is_generated, 'ALWAYS', 'YES', 'NO') virtual_column,
  'NO' default_on_null, 'YES' user_generated,
  REGEXP_REPLACE(COALESCE(generation_expression, column_default), 'NEXT VALUE FOR (.*)', '\1."NEXTVAL"') data_default
FROM information_schema.columns;

CREATE VIEW all_col_comments AS
SELECT table_schema owner, table_name, column_name, remarks comments FROM information_schema.columns;

CREATE VIEW all_tab_identity_cols AS
SELECT table_schema owner, table_name, column_name, identity_generation generation_type,
  'ISEQ$$_' || table_name sequence_name,
  'START WITH: ' || identity_start || ', INCREMENT BY: ' || identity_increment || ', MAX_VALUE: ' || identity_maximum
    || ', MIN_VALUE: ' || identity_minimum || ', CYCLE_FLAG: N, CACHE_SIZE: 20, ORDER_FLAG: N' identity_options
FROM information_schema.columns WHERE is_identity = 'YES';

-- H2 adds a cast to each number in a check, and Oracle keeps the text as it was written.
CREATE VIEW all_constraints AS
SELECT k.constraint_schema owner, k.constraint_name, k.table_name,
  DECODE(k.constraint_type, 'FOREIGN KEY', 'R', LEFT(k.constraint_type, 1)) constraint_type,
  'ENABLED' status, COALESCE(k.remarks, 'VALIDATED') validated, 'NOT DEFERRABLE' deferrable, 'IMMEDIATE' deferred,
  CASE WHEN k.constraint_type <> 'FOREIGN KEY' THEN k.index_name END index_name,
  REGEXP_REPLACE(c.check_clause, 'CAST\((\d+) AS NUMERIC\(\d+\)\)', '\1') search_condition,
  r.unique_constraint_schema r_owner, r.unique_constraint_name r_constraint_name,
  DECODE(r.delete_rule, 'RESTRICT', 'NO ACTION', r.delete_rule) delete_rule
FROM information_schema.table_constraints k
LEFT JOIN information_schema.check_constraints c ON c.constraint_name = k.constraint_name
LEFT JOIN information_schema.referential_constraints r ON r.constraint_name = k.constraint_name;

CREATE VIEW all_cons_columns AS
SELECT constraint_schema owner, constraint_name, table_name, column_name, ordinal_position position
FROM information_schema.key_column_usage;

-- H2 makes an index for each foreign key, and Oracle does not.
CREATE VIEW all_indexes AS
SELECT index_schema owner, index_name, table_schema table_owner, table_name, 'NORMAL' index_type,
  DECODE(index_type_name, 'INDEX', 'NONUNIQUE', 'UNIQUE') uniqueness
FROM information_schema.indexes WHERE NOT is_generated OR index_type_name <> 'INDEX';

CREATE VIEW all_ind_columns AS
SELECT index_schema index_owner, index_name, column_name, ordinal_position column_position, ordering_specification descend
FROM information_schema.index_columns;

CREATE VIEW all_triggers AS
SELECT trigger_name, event_object_schema table_owner, event_object_table table_name, 'ENABLED' status, event_manipulation triggering_event
FROM information_schema.triggers;

CREATE VIEW all_sequences AS
SELECT sequence_schema sequence_owner, sequence_name, increment increment_by, base_value last_number, 0 cache_size,
  minimum_value min_value, maximum_value max_value, LEFT(cycle_option, 1) cycle_flag
FROM information_schema.sequences
UNION ALL
SELECT table_schema, 'ISEQ$$_' || table_name, identity_increment, identity_base, 0, identity_minimum, identity_maximum, 'N'
FROM information_schema.columns WHERE is_identity = 'YES';
