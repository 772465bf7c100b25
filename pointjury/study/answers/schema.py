"""The tables of answers.db. A change is a new migration at the end; a released one is never edited."""

import re
import secrets

from sqlite_utils import Database, Migrations

migrations = Migrations("pointjury")


@migrations()
def first_tables(db: Database) -> None:
    db.executescript("""
        CREATE TABLE study (
            cookie_key TEXT NOT NULL,
            dashboard_secret TEXT NOT NULL,
            closed INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE protocols (
            id INTEGER PRIMARY KEY,
            fingerprint TEXT NOT NULL UNIQUE,
            seating TEXT NOT NULL,
            seed INTEGER NOT NULL,
            engine TEXT NOT NULL,
            consent TEXT NOT NULL,
            settings TEXT NOT NULL,
            demographics TEXT NOT NULL
        );
        CREATE TABLE stimuli (
            protocol INTEGER NOT NULL REFERENCES protocols (id),
            source TEXT NOT NULL,
            condition TEXT NOT NULL,
            recipe TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (protocol, source, condition)
        ) WITHOUT ROWID;
        CREATE TABLE participants (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            token TEXT NOT NULL UNIQUE,
            simulated INTEGER NOT NULL CHECK (simulated = (id < 0)),
            protocol INTEGER NOT NULL REFERENCES protocols (id),
            seat INTEGER NOT NULL,
            panel_id TEXT UNIQUE,
            device TEXT NOT NULL,
            about TEXT NOT NULL,
            total INTEGER NOT NULL,
            answered INTEGER NOT NULL,
            joined_at REAL NOT NULL,
            active_at REAL NOT NULL
        );
        CREATE INDEX participants_by_origin ON participants (simulated);
        CREATE TABLE questions (
            participant INTEGER NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
            number INTEGER NOT NULL,
            kind TEXT NOT NULL,
            criterion TEXT NOT NULL,
            source TEXT NOT NULL,
            conditions TEXT NOT NULL,
            repeat INTEGER NOT NULL,
            PRIMARY KEY (participant, number)
        ) WITHOUT ROWID;
        CREATE TABLE answers (
            participant INTEGER NOT NULL,
            number INTEGER NOT NULL,
            response TEXT NOT NULL,
            answered_at REAL NOT NULL,
            seconds REAL,
            load_seconds REAL,
            focus_losses REAL,
            unfocused_seconds REAL,
            viewport_width REAL,
            viewport_height REAL,
            pixel_ratio REAL,
            card_width REAL,
            card_height REAL,
            moves REAL,
            inspections REAL,
            max_zoom REAL,
            frame_rate REAL,
            confirmed_untouched REAL,
            input TEXT,
            PRIMARY KEY (participant, number),
            FOREIGN KEY (participant, number) REFERENCES questions (participant, number) ON DELETE CASCADE
        ) WITHOUT ROWID;
    """)
    db.table("study").insert({"cookie_key": secrets.token_hex(32), "dashboard_secret": secrets.token_hex(16)})


@migrations()
def any_method(db: Database) -> None:
    """Format 2. `details`, `observations` and `checks` hold JSON objects, so that they can grow."""
    db.executescript("""
        ALTER TABLE questions ADD COLUMN role TEXT NOT NULL DEFAULT 'test';
        ALTER TABLE questions ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
        ALTER TABLE answers ADD COLUMN observations TEXT NOT NULL DEFAULT '{}';
        ALTER TABLE participants ADD COLUMN finished_at REAL;
        ALTER TABLE participants ADD COLUMN checks TEXT NOT NULL DEFAULT '{}';
        ALTER TABLE participants ADD COLUMN screened_out TEXT;
        ALTER TABLE participants ADD COLUMN excluded TEXT;
        ALTER TABLE participants ADD COLUMN shown_at REAL;
        ALTER TABLE study ADD COLUMN first_number INTEGER NOT NULL DEFAULT 1;
        UPDATE participants SET shown_at = joined_at;
        UPDATE participants SET finished_at = active_at WHERE answered = total;
        CREATE TABLE builds (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            pictures TEXT NOT NULL UNIQUE,
            manifest TEXT NOT NULL,
            metrics BLOB NOT NULL
        );
    """)


def participant_name(number: int) -> str:
    """Simulated participants count down from -1, so that the first real one is always p0001."""
    return f"p{number:04d}" if number > 0 else f"sim{-number:04d}"


def participant_number(name: str) -> int | None:
    """The inverse of `participant_name`, in any letter case and with any padding. None for other text."""
    parts = re.fullmatch(r"(p|sim)([0-9]{1,15})", name.strip().lower())
    if not parts:
        return None
    return int(parts[2]) if parts[1] == "p" else -int(parts[2])
