BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'pointjury','first_tables','2027-01-02 14:55:53.988052+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'pointjury','any_method','2027-01-02 14:55:54.043622+00:00');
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
            input TEXT, observations TEXT NOT NULL DEFAULT '{}',
            PRIMARY KEY (participant, number),
            FOREIGN KEY (participant, number) REFERENCES questions (participant, number) ON DELETE CASCADE
        ) WITHOUT ROWID;
INSERT INTO "answers" VALUES(1,1,'[-1]',1.7989017546033360958e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,2,'[0]',1.79890175464268708234e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,3,'[-1]',1.7989017546721179485e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,4,'[-1]',1.798901754721026659e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,5,'[0]',1.7989017547599759102e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,6,'[0]',1.79890175479297828673e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,7,'[-2]',1.79890175482522702218e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,8,'[-1]',1.79890175486738181109e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,9,'[0]',1.79890175490110039704e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,1,'[-1]',1.79890175502465081217e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,2,'[-1]',1.79890175505538654331e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,3,'[-3]',1.79890175510150194171e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,4,'[-1]',1.79890175514242029192e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,5,'[0]',1.79890175517350173e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,6,'[-3]',1.79890175520213961603e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,7,'[-1]',1.79890175524499845507e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,8,'[-1]',1.79890175527295970918e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,9,'[-1]',1.79890175531699180603e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,1,'[-1]',1.79890175543739128114e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,2,'[0]',1.79890175548498797413e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,3,'[-1]',1.79890175551855301854e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,4,'[-1]',1.79890175554660677915e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,5,'[0]',1.79890175557785844803e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,6,'[1]',1.79890175562499094004e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,7,'[-3]',1.79890175565835356719e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,8,'[-2]',1.79890175569630980491e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,9,'[0]',1.79890175572042512893e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,1,'[-2]',1.79890175586026525495e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,2,'[-3]',1.79890175589365410805e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,3,'[0]',1.79890175593862533566e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,4,'[2]',1.7989017559731328487e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,5,'[-2]',1.79890175598550701137e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,6,'[-3]',1.79890175602498745915e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,7,'[1]',1.79890175606103062629e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,8,'[0]',1.79890175621669626236e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,9,'[-1]',1.79890175625713562962e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,1,'[-1]',1.79890175638469576842e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,2,'[-2]',1.79890175643095803258e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,3,'[-1]',1.79890175646500658987e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
CREATE TABLE builds (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            pictures TEXT NOT NULL UNIQUE,
            manifest TEXT NOT NULL,
            metrics BLOB NOT NULL
        );
INSERT INTO "builds" VALUES(1,'528ba076e3acfac0b9438b4540e4dab72cb54596066c8531d00b9aea130d3bbc','{"size":32,"frames":2,"seconds":8.0,"still_frames":[0,1],"clouds":1,"camera":"orbit","version":1,"inputs":"d04f3c718df10f27b6cdde3a5141144687b79a3c1c33e39ec2aa2c2186512e18","engine":"cpu","drawing":2,"release":"0.2.0","display":"rotation","sources":[{"name":"painted","group":"all","reference":{"condition":"reference","codec":"reference","recipe":"2f22ec054be0ed7ea20edcf2b4011ef980a89b5f07600623e46535a3454df4bf","digest":"d3fd2b3d2ff70924b5efbd209ffeaec36e69005e0fbb45106948654c6c35b3e0","media":{"frames":"f1d1903500954bfb4b6480acbd90c08f.frames","stills":["4dbd06f16b7d48b3fd53f036f15e0fa5.still","a394c0411c3b6cb284a836ec74efc899.still"],"size_bytes":1516,"card":{}},"pictures":"build/pictures/painted/reference","points":21147,"point_size":0.53,"fitted":true,"outside":0,"coloured":true,"box":[7,1,18,30],"bpp":null,"mbit_s":null,"facts":{}},"hidden_reference":{"frames":"4da930314aead3478e53b87f0e7dd55a.frames","stills":["8977d705ce1e14de6682921727d2cbce.still","2e361bbc74036dcab8a0cb7ebae48203.still"],"size_bytes":1516,"card":{}},"stimuli":[{"condition":"codec-fine","codec":"codec-fine","recipe":"a55234d6944d35b47858dfe019a7d6e3e01ea39384b90d84c1f973560e0b8dc8","digest":"acd10103ecf7860aec2ccbf7f64385e79005558ad061fdbab7a0c9cff905f022","media":{"frames":"cf7b600a77da22cfd088c6ca5e8ada9c.frames","stills":["64fb0b2aae69d4c488fae3eebc9476eb.still","d3798417c3b34ea61c78f12696c6467e.still"],"size_bytes":1668,"card":{}},"pictures":"build/pictures/painted/codec-fine","points":5946,"point_size":0.83,"fitted":true,"outside":0,"coloured":true,"box":[7,0,18,32],"bpp":0.1891521255970114,"mbit_s":null,"facts":{}},{"condition":"codec-mid","codec":"codec-mid","recipe":"4e190a142471afa30cb8dda03adc2821512c1e0925bc6db9faab8680b61b64a5","digest":"d7ae1874ffb59eaef97e3b2a090b3c643518cd4e52867ac8a9f78c451bc3b5a5","media":{"frames":"fecdf95a75bb369b8f0416b590681996.frames","stills":["fb80cf7ae63d3c8fc3b89c23a47ef200.still","89ebf50461a37787f9f16b99569c26fb.still"],"size_bytes":1896,"card":{}},"pictures":"build/pictures/painted/codec-mid","points":1533,"point_size":1.57,"fitted":true,"outside":0,"coloured":true,"box":[6,0,20,32],"bpp":0.1891521255970114,"mbit_s":null,"facts":{}},{"condition":"codec-rough","codec":"codec-rough","recipe":"a332b6dd54c106def38694ef48d5bad809a429e3d0b586f9ac8ec40da1363e06","digest":"4c084cb4206caf10049ab721eaf39bca2092b5e212cdb79e2b853cbb94757582","media":{"frames":"0c7e00349af841cb3a9356a863ab74e8.frames","stills":["8a7001e241bc1ad3c6984e2cc8c18044.still","d56decd8862728014859f6e0b03383f5.still"],"size_bytes":1944,"card":{}},"pictures":"build/pictures/painted/codec-rough","points":687,"point_size":2.26,"fitted":true,"outside":0,"coloured":true,"box":[5,0,22,32],"bpp":0.1891521255970114,"mbit_s":null,"facts":{}}],"crop":[4,0,24,32],"still_size":128,"playback":null},{"name":"plain","group":"all","reference":{"condition":"reference","codec":"reference","recipe":"325d9d30d5cc253b43118ef41d3d18d6b6df299273e2214797b56642213a94d5","digest":"84f05ee21b13e5f4ee8da428b033f1421de3c8de755780e146f0522bf7579fce","media":{"frames":"e9ea92f1561d38cef6f8b36d18f5782c.frames","stills":["f7558ca60228352f6866d4eb64011218.still","3fd1acbdfcbda6b14f9709b080814391.still"],"size_bytes":904,"card":{}},"pictures":"build/pictures/plain/reference","points":20678,"point_size":0.53,"fitted":true,"outside":0,"coloured":false,"box":[7,1,18,30],"bpp":null,"mbit_s":null,"facts":{}},"hidden_reference":{"frames":"daaaba499826c2a016c2e1cf723adb34.frames","stills":["9f40f4ae8ffeb2a1c5497a38b7c94e8c.still","3350e53fbfb8a5dd16636225c42a3bc3.still"],"size_bytes":904,"card":{}},"stimuli":[{"condition":"codec-fine","codec":"codec-fine","recipe":"e972f834c6c5da32edb214eebc1b5572ee4f634f02e39faef9c06a7a1b3f921c","digest":"768f6099d05e6be9c26f44daf518563897a8d6ac724d561edba9ddcff9fb73cd","media":{"frames":"52a472dd8319abc116a63f58245d05ec.frames","stills":["92fd2c9b312036d01f8e55b0071d83f8.still","821163cdae40aeda9897d8dde18ebc74.still"],"size_bytes":778,"card":{}},"pictures":"build/pictures/plain/codec-fine","points":5789,"point_size":0.84,"fitted":true,"outside":0,"coloured":false,"box":[6,1,20,30],"bpp":0.19344230583228553,"mbit_s":null,"facts":{}},{"condition":"codec-mid","codec":"codec-mid","recipe":"ca40100baafe4cf49f303775537c0848c9ad66e67aeda1bea99900c090e4bdee","digest":"ae581681160464d40f266c97df8cdf34c12276c33f45374970f3036cf08df4d4","media":{"frames":"45cfa627a04d4fbeb4030a339a4c038f.frames","stills":["0160d2e4ba7857d7d7cdeac395699986.still","a09ae1a800fbfdac4c8005406912d103.still"],"size_bytes":708,"card":{}},"pictures":"build/pictures/plain/codec-mid","points":1498,"point_size":1.61,"fitted":true,"outside":0,"coloured":false,"box":[6,1,20,31],"bpp":0.19344230583228553,"mbit_s":null,"facts":{}},{"condition":"codec-rough","codec":"codec-rough","recipe":"0d4790c3b774a4ee21a71921285e8b25384114551491eeb164db1fdf38dc2891","digest":"935aeff75f4ee85cfbff81fc8fddd5c8381f78fb93bec1bc84c9eaffac23448e","media":{"frames":"219b6ebccc58000de7e1ce673acb6893.frames","stills":["c1507ff3065643a51a7ac86203802351.still","82438462d4be6bb7664661d15205e098.still"],"size_bytes":672,"card":{}},"pictures":"build/pictures/plain/codec-rough","points":660,"point_size":2.27,"fitted":true,"outside":0,"coloured":false,"box":[5,1,22,31],"bpp":0.19344230583228553,"mbit_s":null,"facts":{}}],"crop":[4,0,24,32],"still_size":128,"playback":null}],"practice":{"name":" practice","group":"all","reference":{"condition":"reference","codec":"reference","recipe":"63a1c55c5c6504ba7e69b10a33e9ea11223322eeb3e32c7e290e6e16fca57a5c","digest":"b9ecf49709261afd257c5ac2d4a4cea1c15d8511d923d165e93395b5e2b42db2","media":{"frames":"d632f79d0d466ece554ea0964769aa50.frames","stills":["8be9768616efe6bc6ba69d0ebf95ff0c.still","2ae353f13665331f9fd51b3009acaafd.still"],"size_bytes":2744,"card":{}},"pictures":"build/pictures/601bd4-practice/reference","points":114339,"point_size":0.33,"fitted":true,"outside":0,"coloured":true,"box":[2,3,28,26],"bpp":null,"mbit_s":null,"facts":{}},"hidden_reference":{"frames":"90e6843d6c352284a136749ee30086ef.frames","stills":["5837fab19bc9b86238abb77085aa8b54.still","854c80568ce32eb60f770c2cdfc3cfd3.still"],"size_bytes":2744,"card":{}},"stimuli":[{"condition":"fine","codec":"reference","recipe":"63a1c55c5c6504ba7e69b10a33e9ea11223322eeb3e32c7e290e6e16fca57a5c","digest":"b9ecf49709261afd257c5ac2d4a4cea1c15d8511d923d165e93395b5e2b42db2","media":{"frames":"d632f79d0d466ece554ea0964769aa50.frames","stills":["8be9768616efe6bc6ba69d0ebf95ff0c.still","2ae353f13665331f9fd51b3009acaafd.still"],"size_bytes":2744,"card":{}},"pictures":"build/pictures/601bd4-practice/reference","points":114339,"point_size":0.33,"fitted":true,"outside":0,"coloured":true,"box":[2,3,28,26],"bpp":null,"mbit_s":null,"facts":{}},{"condition":"coarse","codec":"coarse","recipe":"d34fab95037feb8877c4e66a1642a01c6830df2e5366ea4b0ea9d2dfc4c7ed64","digest":"4b66ab98f37c26004748681c1c69ed9da3672bfa7b1e140c6aeab1b796ec5f04","media":{"frames":"e0c783f49ff2c3c80c237d0722e8aeca.frames","stills":["1ad909df052bbcc688438b9b53d3bee9.still","336df871d758cad406daab453c1057c5.still"],"size_bytes":2950,"card":{}},"pictures":"build/pictures/601bd4-practice/coarse","points":15183,"point_size":0.61,"fitted":true,"outside":0,"coloured":true,"box":[1,2,30,28],"bpp":null,"mbit_s":null,"facts":{}},{"condition":"blocky","codec":"blocky","recipe":"61e9c1fcf7edc22730d7f7d74f630394d1d16532d781783daeb5397a5ef5cd96","digest":"f4fb1f50f2fa232867361dedb8b229a4f43b26d852f153b564cbafe41d922dd3","media":{"frames":"0239bb5f135dc3ab9bf4bddeb6db4d4d.frames","stills":["c2a6f04b80afb212586d37a25ccbf19e.still","6e0c50dce9af394e475f0c555fdb2139.still"],"size_bytes":3038,"card":{}},"pictures":"build/pictures/601bd4-practice/blocky","points":2880,"point_size":1.35,"fitted":true,"outside":0,"coloured":true,"box":[1,2,30,28],"bpp":null,"mbit_s":null,"facts":{}}],"crop":[0,1,32,30],"still_size":128,"playback":null},"findings":[],"metrics":["cd","d1_psnr"],"metrics_every":1,"measured":true}',X'736F757263652C636F6E646974696F6E2C67726F75702C636F6465632C706F696E74732C6270702C7065616B2C63642C64315F70736E720D0A7061696E7465642C636F6465632D66696E652C616C6C2C636F6465632D66696E652C353934362C302E313839313532313235353937303131342C3132372E302C312E3034313035333135363934383439392C34352E30383832323330393239383534360D0A7061696E7465642C636F6465632D6D69642C616C6C2C636F6465632D6D69642C313533332C302E313839313532313235353937303131342C3132372E302C332E3239383631383733363033363236352C34302E32393235313632353338363834370D0A7061696E7465642C636F6465632D726F7567682C616C6C2C636F6465632D726F7567682C3638372C302E313839313532313235353937303131342C3132372E302C372E3135363830323035323932303035372C33372E30363134343437343430393338360D0A706C61696E2C636F6465632D66696E652C616C6C2C636F6465632D66696E652C353738392C302E31393334343233303538333232383535332C3132372E302C312E303335343330393933333136383834322C34352E303836353134333936323236310D0A706C61696E2C636F6465632D6D69642C616C6C2C636F6465632D6D69642C313439382C302E31393334343233303538333232383535332C3132372E302C332E323732393934333234313835383032342C34302E3239373232393839363234373531350D0A706C61696E2C636F6465632D726F7567682C616C6C2C636F6465632D726F7567682C3636302C302E31393334343233303538333232383535332C3132372E302C362E3935353439383936333931313238362C33372E31323238333239373433323435310D0A');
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
        , finished_at REAL, checks TEXT NOT NULL DEFAULT '{}', screened_out TEXT, excluded TEXT, shown_at REAL);
INSERT INTO "participants" VALUES(1,'cae2aa65f509109f1cc40d028d2f335e',0,1,0,'panel-1','desktop','{"age": "25-34"}',9,9,1.79890175452232766156e+09,1.79890175490110039704e+09,1.79890175490110039704e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,NULL,1.79890175457795834543e+09);
INSERT INTO "participants" VALUES(2,'8081f4a783545fbdfb139f8e6670110f',0,1,1,'panel-2','desktop','{"age": "25-34"}',9,9,1.79890175494535446169e+09,1.79890175531699180603e+09,1.79890175531699180603e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,'Wore sunglasses',1.79890175499800372121e+09);
INSERT INTO "participants" VALUES(3,'e41239175353a635803e9dc844ef50ed',0,1,2,'panel-3','desktop','{"age": "25-34"}',9,9,1.79890175535744571691e+09,1.79890175572042512893e+09,1.79890175572042512893e+09,'{"brightness_right": 0, "brightness_tries": 1, "brightness_passed": false, "gold_missed": 0, "trap_missed": 1}',NULL,NULL,1.79890175540720129014e+09);
INSERT INTO "participants" VALUES(4,'4ee1fe0e878e669577a5ec8d8bf5234e',0,1,3,'panel-4','desktop','{"age": "25-34"}',9,9,1.7989017557554914951e+09,1.79890175625713562962e+09,1.79890175625713562962e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,NULL,1.79890175581706166264e+09);
INSERT INTO "participants" VALUES(5,'cc9924b8978df70465146878babc0b78',0,1,4,'panel-5','desktop','{"age": "25-34"}',9,3,1.79890175628569865223e+09,1.79890175646500658987e+09,NULL,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true}',NULL,NULL,1.79890175634507369995e+09);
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
INSERT INTO "protocols" VALUES(1,'b0f080e845bd8aaeb819bbc62611566aa5657a0ee7514636179cc27b0c9de7f8','21981303669cb0d4acc72371cedf132dcac580caa58892232d8a230287fd22e0',1,'cpu','You will look at pictures of 3D objects and judge how they look.

We store your answers, how long they took, the size of your screen and what you choose to tell us about yourself. If a panel sent you here, we also store your panel id. We do not store your name or IP address. A cookie keeps your place.

Taking part is voluntary, and you can stop at any time. The answers are used for research and may be published in a form that does not identify you.','{"method": "ccr", "seed": 1, "criteria": ["similarity"], "design.max_cards": 7, "design.cover_conditions": true, "design.session_minutes": 30.0, "design.adaptive": false, "design.max_sources": 0, "design.ties": true, "design.counterbalance": false, "design.hidden_reference": false, "design.repeats": 1, "scale.labels": ["Much better", "Better", "Slightly better", "About the same", "Slightly worse", "Worse", "Much worse"], "scale.lowest": 1.0, "scale.step": 1.0, "scale.continuous": false, "display": "rotation", "render.seconds": 8.0, "text.ccr_question": "Compared with {first}, the quality of {second} is…"}','{"age": {"label": "How old are you?", "options": ["18-24", "25-34", "35-44", "45-54", "55-64", "65 or older"]}, "gender": {"label": "What is your gender?", "options": ["Woman", "Man", "Another gender"]}, "eyesight": {"label": "Is your eyesight normal, with glasses if you wear them?", "options": ["Yes", "No", "Not sure"]}, "colour_vision": {"label": "Is your colour vision normal?", "options": ["Yes", "No", "Not sure"]}, "expertise": {"label": "How much have you worked with 3D graphics?", "options": ["Not at all", "A little", "A lot"]}}');
CREATE TABLE questions (
            participant INTEGER NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
            number INTEGER NOT NULL,
            kind TEXT NOT NULL,
            criterion TEXT NOT NULL,
            source TEXT NOT NULL,
            conditions TEXT NOT NULL,
            repeat INTEGER NOT NULL, role TEXT NOT NULL DEFAULT 'test', details TEXT NOT NULL DEFAULT '{}',
            PRIMARY KEY (participant, number)
        ) WITHOUT ROWID;
INSERT INTO "questions" VALUES(1,1,'rating','similarity','painted','["codec-rough"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(1,2,'rating','similarity','plain','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(1,3,'rating','similarity','painted','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(1,4,'rating','similarity',' practice','["best"]',0,'trap','{"reference_side": "left", "checked_card": 0, "instruction": "This question checks your attention. Whatever you see, answer “Much worse”.", "lowest_right": -3.5, "highest_right": -2.5}');
INSERT INTO "questions" VALUES(1,5,'rating','similarity','plain','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(1,6,'rating','similarity','painted','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(1,7,'rating','similarity','plain','["codec-rough"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(1,8,'rating','similarity','painted','["codec-rough"]',1,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(1,9,'rating','similarity',' practice','["best"]',0,'gold','{"reference_side": "left", "checked_card": 0, "instruction": "", "lowest_right": -1.5, "highest_right": 1.5}');
INSERT INTO "questions" VALUES(2,1,'rating','similarity','plain','["codec-mid"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(2,2,'rating','similarity','painted','["codec-rough"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(2,3,'rating','similarity',' practice','["worst"]',0,'trap','{"reference_side": "left", "checked_card": 0, "instruction": "This question checks your attention. Whatever you see, answer “Much better”.", "lowest_right": 2.5, "highest_right": 3.5}');
INSERT INTO "questions" VALUES(2,4,'rating','similarity','plain','["codec-fine"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(2,5,'rating','similarity','painted','["codec-fine"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(2,6,'rating','similarity',' practice','["worst"]',0,'gold','{"reference_side": "left", "checked_card": 0, "instruction": "", "lowest_right": -3, "highest_right": -1.5}');
INSERT INTO "questions" VALUES(2,7,'rating','similarity','plain','["codec-rough"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(2,8,'rating','similarity','painted','["codec-mid"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(2,9,'rating','similarity','plain','["codec-mid"]',1,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(3,1,'rating','similarity','painted','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(3,2,'rating','similarity',' practice','["best"]',0,'gold','{"reference_side": "left", "checked_card": 0, "instruction": "", "lowest_right": -1.5, "highest_right": 1.5}');
INSERT INTO "questions" VALUES(3,3,'rating','similarity','plain','["codec-rough"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(3,4,'rating','similarity','painted','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(3,5,'rating','similarity','plain','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(3,6,'rating','similarity',' practice','["best"]',0,'trap','{"reference_side": "left", "checked_card": 0, "instruction": "This question checks your attention. Whatever you see, answer “Much worse”.", "lowest_right": -3.5, "highest_right": -2.5}');
INSERT INTO "questions" VALUES(3,7,'rating','similarity','painted','["codec-rough"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(3,8,'rating','similarity','plain','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(3,9,'rating','similarity','painted','["codec-fine"]',1,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(4,1,'rating','similarity','plain','["codec-rough"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(4,2,'rating','similarity',' practice','["worst"]',0,'trap','{"reference_side": "left", "checked_card": 0, "instruction": "This question checks your attention. Whatever you see, answer “Much better”.", "lowest_right": 2.5, "highest_right": 3.5}');
INSERT INTO "questions" VALUES(4,3,'rating','similarity','painted','["codec-fine"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(4,4,'rating','similarity','plain','["codec-fine"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(4,5,'rating','similarity','painted','["codec-rough"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(4,6,'rating','similarity',' practice','["worst"]',0,'gold','{"reference_side": "left", "checked_card": 0, "instruction": "", "lowest_right": -3, "highest_right": -1.5}');
INSERT INTO "questions" VALUES(4,7,'rating','similarity','plain','["codec-mid"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(4,8,'rating','similarity','painted','["codec-mid"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(4,9,'rating','similarity','plain','["codec-rough"]',1,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(5,1,'rating','similarity','painted','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(5,2,'rating','similarity','plain','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(5,3,'rating','similarity','painted','["codec-rough"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(5,4,'rating','similarity',' practice','["best"]',0,'gold','{"reference_side": "left", "checked_card": 0, "instruction": "", "lowest_right": -1.5, "highest_right": 1.5}');
INSERT INTO "questions" VALUES(5,5,'rating','similarity','plain','["codec-fine"]',0,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(5,6,'rating','similarity','painted','["codec-mid"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(5,7,'rating','similarity','plain','["codec-rough"]',0,'test','{"reference_side": "right"}');
INSERT INTO "questions" VALUES(5,8,'rating','similarity','painted','["codec-fine"]',1,'test','{"reference_side": "left"}');
INSERT INTO "questions" VALUES(5,9,'rating','similarity',' practice','["best"]',0,'trap','{"reference_side": "left", "checked_card": 0, "instruction": "This question checks your attention. Whatever you see, answer “Much worse”.", "lowest_right": -3.5, "highest_right": -2.5}');
CREATE TABLE stimuli (
            protocol INTEGER NOT NULL REFERENCES protocols (id),
            source TEXT NOT NULL,
            condition TEXT NOT NULL,
            recipe TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (protocol, source, condition)
        ) WITHOUT ROWID;
INSERT INTO "stimuli" VALUES(1,'painted','codec-fine','a55234d6944d35b47858dfe019a7d6e3e01ea39384b90d84c1f973560e0b8dc8','acd10103ecf7860aec2ccbf7f64385e79005558ad061fdbab7a0c9cff905f022');
INSERT INTO "stimuli" VALUES(1,'painted','codec-mid','4e190a142471afa30cb8dda03adc2821512c1e0925bc6db9faab8680b61b64a5','d7ae1874ffb59eaef97e3b2a090b3c643518cd4e52867ac8a9f78c451bc3b5a5');
INSERT INTO "stimuli" VALUES(1,'painted','codec-rough','a332b6dd54c106def38694ef48d5bad809a429e3d0b586f9ac8ec40da1363e06','4c084cb4206caf10049ab721eaf39bca2092b5e212cdb79e2b853cbb94757582');
INSERT INTO "stimuli" VALUES(1,'painted','reference','2f22ec054be0ed7ea20edcf2b4011ef980a89b5f07600623e46535a3454df4bf','d3fd2b3d2ff70924b5efbd209ffeaec36e69005e0fbb45106948654c6c35b3e0');
INSERT INTO "stimuli" VALUES(1,'plain','codec-fine','e972f834c6c5da32edb214eebc1b5572ee4f634f02e39faef9c06a7a1b3f921c','768f6099d05e6be9c26f44daf518563897a8d6ac724d561edba9ddcff9fb73cd');
INSERT INTO "stimuli" VALUES(1,'plain','codec-mid','ca40100baafe4cf49f303775537c0848c9ad66e67aeda1bea99900c090e4bdee','ae581681160464d40f266c97df8cdf34c12276c33f45374970f3036cf08df4d4');
INSERT INTO "stimuli" VALUES(1,'plain','codec-rough','0d4790c3b774a4ee21a71921285e8b25384114551491eeb164db1fdf38dc2891','935aeff75f4ee85cfbff81fc8fddd5c8381f78fb93bec1bc84c9eaffac23448e');
INSERT INTO "stimuli" VALUES(1,'plain','reference','325d9d30d5cc253b43118ef41d3d18d6b6df299273e2214797b56642213a94d5','84f05ee21b13e5f4ee8da428b033f1421de3c8de755780e146f0522bf7579fce');
CREATE TABLE study (
            cookie_key TEXT NOT NULL,
            dashboard_secret TEXT NOT NULL,
            closed INTEGER NOT NULL DEFAULT 0
        , first_number INTEGER NOT NULL DEFAULT 1);
INSERT INTO "study" VALUES('f79893284af04cc609446921cfbb72160fc03b78dd70c9f8cc2beb6ecfb0b302','ffdb5d89a64bebc069f8e31f6f304c8f',0,1);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX participants_by_origin ON participants (simulated);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('builds',1);
INSERT INTO "sqlite_sequence" VALUES('participants',5);
COMMIT;
