BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'pointjury','first_tables','2027-01-02 10:36:05.549309+00:00');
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
INSERT INTO "answers" VALUES(1,1,'[3, 1, 2]',1.79888616557852149013e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "answers" VALUES(1,2,'[1, 3, 1]',1.79888616558039736749e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "participants" VALUES(1,'c8f8058b6969811f43c0f05b932afe2d',0,1,0,NULL,'unknown','{"age": "25-34"}',4,2,1.7988861655752851963e+09,1.79888616558039736749e+09);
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
INSERT INTO "protocols" VALUES(1,'23fa0121e40befbc9a4da071f9a8395fce5adf3e83bc6c20cccf8bf10da42209','01771663e8bb046484ee891424e8b082addec6931fab82ed6040225f67ed5306',1,'cpu','You will look at pictures of 3D objects and put them in order.

We store your rankings, how long they took, the size of your screen and what you choose to tell us about yourself. If a panel sent you here, we also store your panel id. We do not store your name or IP address. A cookie keeps your place.

Taking part is voluntary, and you can stop at any time. The answers are used for research and may be published in a form that does not identify you.','{"seed": 1, "criteria": ["quality", "similarity"], "display": "rotation", "render.seconds": 8.0, "design.max_cards": 7, "design.max_sources": 0, "design.ties": true, "design.counterbalance": false, "design.hidden_reference": false, "design.repeats": 0, "text.quality_question": "Rank these from best to worst", "text.quality_best": "Best", "text.quality_worst": "Worst", "text.similarity_question": "Rank by likeness to the original", "text.similarity_best": "Most alike", "text.similarity_worst": "Least alike"}','{"age": {"label": "How old are you?", "options": ["18-24", "25-34", "35-44", "45-54", "55-64", "65 or older"]}, "gender": {"label": "What is your gender?", "options": ["Woman", "Man", "Another gender"]}, "eyesight": {"label": "Is your eyesight normal, with glasses if you wear them?", "options": ["Yes", "No", "Not sure"]}, "colour_vision": {"label": "Is your colour vision normal?", "options": ["Yes", "No", "Not sure"]}, "expertise": {"label": "How much have you worked with 3D graphics?", "options": ["Not at all", "A little", "A lot"]}}');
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
INSERT INTO "questions" VALUES(1,1,'rank','quality','plain','["codec-fine", "codec-rough", "codec-mid"]',0);
INSERT INTO "questions" VALUES(1,2,'rank','quality','painted','["codec-rough", "codec-fine", "codec-mid"]',0);
INSERT INTO "questions" VALUES(1,3,'rank','similarity','painted','["codec-mid", "codec-rough", "codec-fine"]',0);
INSERT INTO "questions" VALUES(1,4,'rank','similarity','plain','["codec-mid", "codec-fine", "codec-rough"]',0);
CREATE TABLE stimuli (
            protocol INTEGER NOT NULL REFERENCES protocols (id),
            source TEXT NOT NULL,
            condition TEXT NOT NULL,
            recipe TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (protocol, source, condition)
        ) WITHOUT ROWID;
INSERT INTO "stimuli" VALUES(1,'painted','codec-fine','a136305ae2a52afc7bee30b5e5702d0f2346ad8329a96e216db42935443b2b47','86554bd3f3f6fa51db23e8ea2b157a967f2612fc18bf360244ddc2ba3ac6b583');
INSERT INTO "stimuli" VALUES(1,'painted','codec-mid','ec5e322c85038ac6c8970601c2312bda142798f6e546624a1830331cc4743d8f','442e3904f8f0002e1355ea75408adc667e4bcc91311d8353cba6cbec699f0535');
INSERT INTO "stimuli" VALUES(1,'painted','codec-rough','f50f9475073189f82af25ecfd8bff85fc6f7609d7b75c6c50b57ac39c74a1887','d664f7b13f214d54c0bbc6104c251471fca143046f2b4fd68861e0f2d9fab3d8');
INSERT INTO "stimuli" VALUES(1,'painted','reference','1e330dec4c04042aefec3e9ad100398edfec5e2292e294168152dce6fb6ac0e6','15593789fa0b0f624bf20ffdadfe2717ff10fd55a31785b53dbe2ed4049dcc8c');
INSERT INTO "stimuli" VALUES(1,'plain','codec-fine','0e4d28e3261c34ddd79ec58810f7b60aa00f5404b1f5e40db48e3b5958af5e62','7f96029bca41a64cd74ce7acc27fb84ff619857922f343046fa7c7913ec58bba');
INSERT INTO "stimuli" VALUES(1,'plain','codec-mid','24e17b2dcc879319d4115e1a8905b98c8040add4cf8ef00a230dead19e8158e4','1c031ac6d2e00dada2fb6d3096d945e7641f372e563f632f57df7964cceb7cdd');
INSERT INTO "stimuli" VALUES(1,'plain','codec-rough','d4f933ce708619c806865a934d657b7766c420c7cecd93c4fc61f5aed7025109','93638ecd109be34f4af84c595963c5fb06fee65aeee1f5829b0f389bc181ae6d');
INSERT INTO "stimuli" VALUES(1,'plain','reference','56b8c521b69a54bb1445dfd94d3d29ff1f4f0bebfd558ed626b59a87c6b7fab9','df436e65db50b7b3576eaaa7ee73915423a5faa35c8c9e1fc23c37b734f19e0b');
CREATE TABLE study (
            cookie_key TEXT NOT NULL,
            dashboard_secret TEXT NOT NULL,
            closed INTEGER NOT NULL DEFAULT 0
        );
INSERT INTO "study" VALUES('key','secret',0);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX participants_by_origin ON participants (simulated);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('participants',1);
COMMIT;
