"""The index's tables. The code graph has a database of its own, so that records never wait for it.

Queries read the views `records` and `anchors`, which hide the private notes that the caller may not see.
The view `entries` hides them only from a public answer, since `verify` and `purge` must see every file.
It leaves out the included stores, whose files are never repaired, purged or counted as this project's.
Only the code that updates the index names the tables behind them, which start with `all_`.
"""

VERSION = 15

SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

-- The work tree as it was last seen. A path that was asked about and that git ignores has no blob.
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, blob TEXT, stamp TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_unstamped ON files (path) WHERE stamp = '';
CREATE INDEX IF NOT EXISTS files_stored ON files (path) WHERE instr(path, '/.sidegraph/');

-- Each stored file. `kind` is a record's kind or an event's verb. `included` is the folder of an included store.
CREATE TABLE IF NOT EXISTS all_entries (
    path TEXT PRIMARY KEY, folder TEXT, stamp TEXT, scope TEXT, section TEXT,
    id TEXT, kind TEXT, fault TEXT, detail TEXT, body TEXT, included TEXT);
CREATE INDEX IF NOT EXISTS entries_folder ON all_entries (folder, path, stamp);
CREATE INDEX IF NOT EXISTS entries_id ON all_entries (id);
CREATE INDEX IF NOT EXISTS entries_fault ON all_entries (fault) WHERE fault != '';
CREATE VIEW IF NOT EXISTS entries AS
    SELECT * FROM all_entries WHERE included = '' AND (scope = 'project' OR is_visible(NULL, NULL));
CREATE VIEW IF NOT EXISTS included_entries AS SELECT * FROM all_entries WHERE included != '';

-- From an event to the records that it names; from a record to its predecessors and to the digest of its words.
CREATE TABLE IF NOT EXISTS links (path TEXT, section TEXT, id TEXT, other TEXT);
CREATE INDEX IF NOT EXISTS links_path ON links (path);
CREATE INDEX IF NOT EXISTS links_id ON links (id);
CREATE INDEX IF NOT EXISTS links_other ON links (other);

-- How a record's file came into the trunk, as JSON, if that may have accepted it. The work tree need not have it.
CREATE TABLE IF NOT EXISTS merges (included TEXT, id TEXT, arrival TEXT, PRIMARY KEY (included, id)) WITHOUT ROWID;

-- One row for each record or set of twins, with what queries select by. `served` has all the rest, as JSON.
CREATE TABLE IF NOT EXISTS all_records (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, scope TEXT, session TEXT, kind TEXT, status TEXT, title TEXT,
    date TEXT, created TEXT, repo_wide INTEGER, imported INTEGER, has_rule INTEGER, has_rejected INTEGER,
    has_trigger INTEGER, forked INTEGER, plain_key TEXT, included TEXT);
CREATE INDEX IF NOT EXISTS records_status ON all_records (status, kind);
CREATE INDEX IF NOT EXISTS records_plain ON all_records (plain_key);
CREATE INDEX IF NOT EXISTS records_wide ON all_records (repo_wide) WHERE repo_wide;
CREATE INDEX IF NOT EXISTS records_rule ON all_records (has_rule) WHERE has_rule;
CREATE INDEX IF NOT EXISTS records_trigger ON all_records (has_trigger) WHERE has_trigger;
CREATE VIEW IF NOT EXISTS records AS SELECT * FROM all_records WHERE scope = 'project' OR is_visible(session, created);
CREATE TABLE IF NOT EXISTS served (id TEXT PRIMARY KEY, json TEXT, wordings TEXT);
CREATE TABLE IF NOT EXISTS twins (id TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS twins_record ON twins (record);
CREATE TABLE IF NOT EXISTS gaps (record TEXT PRIMARY KEY, missing TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS supports (fact TEXT, decision TEXT, PRIMARY KEY (fact, decision)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS supports_decision ON supports (decision);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (title, body, names, tokenize = 'porter unicode61');

-- Each anchor, and where it is now; `valid_until` is null until it has been followed, and the place is then
-- the last one known. Roles: `code` is shown and served;
-- `overridden` is what a person chose before an agent changed it, served but not shown; `watch` is only
-- followed. `former`, `resolved` and `stored` are JSON. Split code has one more row for each further successor,
-- whose `heir_of` is the position of the first.
CREATE TABLE IF NOT EXISTS all_anchors (
    position INTEGER PRIMARY KEY, record TEXT, slot TEXT, role TEXT, by_agent INTEGER, kind TEXT, recorded_path TEXT,
    state TEXT, path TEXT, symbol TEXT, name TEXT, line INTEGER, end_line INTEGER, valid_until TEXT,
    former TEXT, resolved TEXT, stored TEXT, heir_of INTEGER);
CREATE INDEX IF NOT EXISTS anchors_record ON all_anchors (record);
CREATE INDEX IF NOT EXISTS anchors_path ON all_anchors (path, role, record, state);
CREATE INDEX IF NOT EXISTS anchors_recorded_path ON all_anchors (recorded_path);
CREATE INDEX IF NOT EXISTS anchors_name ON all_anchors (name);
CREATE INDEX IF NOT EXISTS anchors_kind ON all_anchors (kind);
CREATE INDEX IF NOT EXISTS anchors_ambiguous ON all_anchors (state) WHERE state = 'ambiguous';
CREATE INDEX IF NOT EXISTS anchors_heir_of ON all_anchors (heir_of) WHERE heir_of IS NOT NULL;
CREATE INDEX IF NOT EXISTS anchors_valid_until ON all_anchors (valid_until);
CREATE VIEW IF NOT EXISTS anchors AS
    SELECT all_anchors.*, records.kind AS record_kind, status, scope FROM all_anchors CROSS JOIN records ON id = record
"""
