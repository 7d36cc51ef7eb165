-- A journal of version 1, as users have it. It must open for ever: add files for later versions, and leave this one.
PRAGMA user_version = 1;
CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL,
        host TEXT, session TEXT, folder TEXT, transcript TEXT,
        type TEXT NOT NULL, kind TEXT NOT NULL, outcome TEXT, reason TEXT,
        count INTEGER NOT NULL, steps INTEGER, delay_s REAL, label TEXT, pattern TEXT, pattern_digest TEXT
    );
INSERT INTO entries VALUES
(1, 1772355600, 'pi', 'a1', '/shop', '/saved/a1.jsonl', 'corrected', 'call_cycle', 'looped-again', 'The same bash call ran 4 times.', 1, 8, NULL, 'bash make check', NULL, NULL),
(2, 1772355660, 'pi', 'a1', '/shop', '/saved/a1.jsonl', 'stopped', 'call_cycle', 'allowed', 'The same bash call ran 4 times.', 1, 8, NULL, NULL, NULL, NULL),
(3, 1772355720, 'pi', 'a1', '/shop', '/saved/a1.jsonl', 'allowed', 'call_cycle', NULL, 'The same bash call ran 4 times.', 1, NULL, NULL, NULL, 'make check', '00aa11bb22cc33dd'),
(4, 1772442000, 'codex', 'b2', '/blog', NULL, 'corrected', 'period', 'recovered', 'One sequence repeated.', 1, 1, NULL, NULL, NULL, NULL),
(5, 1772442060, 'codex', 'b2', '/blog', NULL, 'corrected', 'same_error', 'deliberate', 'Five tries failed alike.', 2, 10, NULL, NULL, NULL, NULL),
(6, 1772442120, 'codex', 'b2', '/blog', NULL, 'deliberate', 'same_error', NULL, 'Five tries failed alike.', 2, NULL, NULL, NULL, NULL, NULL),
(7, 1772528400, 'codex', 'c3', '/blog', NULL, 'retry', 'transient', 'recovered', NULL, 1, NULL, 2.0, NULL, NULL, NULL),
(8, 1772528460, 'codex', 'c3', '/blog', NULL, 'retry', 'transient', 'failed-again', NULL, 1, NULL, 2.0, NULL, NULL, NULL),
(9, 1772528520, 'codex', 'c3', '/blog', NULL, 'gave-up', 'auth', NULL, 'The key was refused.', 2, NULL, NULL, NULL, NULL, NULL),
(10, 1772528580, NULL, NULL, NULL, NULL, 'corrected', 'flood', 'unknown', 'One character repeated.', 1, 1, NULL, NULL, NULL, NULL);
