BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'pointjury','first_tables','2027-01-02 14:55:04.969811+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'pointjury','any_method','2027-01-02 14:55:04.988318+00:00');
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
INSERT INTO "answers" VALUES(1,1,'[1, 3, 2]',1.79890170545298552513e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,2,'[3, 1, 2]',1.79890170547292852398e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,3,'[3, 2, 1]',1.79890170549680042267e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,4,'[1, 3, 2]',1.79890170554905223839e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,5,'[2, 2, 1]',1.79890170560895800593e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,6,'[1, 2]',1.79890170566498875616e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,7,'[2, 3, 1]',1.7989017057010054588e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,8,'[2, 1, 3]',1.79890170570883655551e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,9,'[3, 1, 2]',1.7989017057169072628e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,10,'[2, 3, 1]',1.7989017057238721848e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,11,'[1, 2]',1.79890170573140549658e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(1,12,'[1, 2, 3]',1.79890170574548435215e+09,12.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,1,'[2, 3, 1]',1.79890170588892579078e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,2,'[3, 1, 2]',1.79890170591294622421e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,3,'[3, 1, 2]',1.79890170594305825232e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,4,'[1, 2, 3]',1.79890170597293758397e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,5,'[3, 2, 1]',1.79890170600585746771e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,6,'[2, 1]',1.79890170603297662736e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,7,'[3, 1, 2]',1.79890170610103249547e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,8,'[2, 1]',1.7989017061569898128e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,9,'[2, 1, 3]',1.79890170619691777231e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,10,'[3, 2, 1]',1.79890170623294711111e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,11,'[2, 3, 1]',1.79890170625125265123e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(2,12,'[1, 2, 3]',1.7989017062655260563e+09,13.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,1,'[3, 2, 1]',1.79890170628630518918e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,2,'[1, 2, 3]',1.79890170629277372366e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,3,'[2, 1, 3]',1.79890170629885268217e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,4,'[3, 2, 1]',1.7989017063059146404e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,5,'[1, 2]',1.79890170633733606333e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,6,'[2, 1, 3]',1.79890170635458874698e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,7,'[1, 3, 1]',1.79890170635766458509e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,8,'[1, 2]',1.79890170636727094646e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,9,'[3, 1, 2]',1.79890170637487840652e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,10,'[1, 2, 3]',1.79890170638079333305e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,11,'[1, 2, 3]',1.79890170638729596135e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(3,12,'[1, 2, 3]',1.79890170639525723457e+09,14.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,1,'[2, 3, 1]',1.79890170641745591158e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,2,'[2, 3, 1]',1.79890170642265653615e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,3,'[3, 1, 2]',1.79890170642660856244e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,4,'[1, 3, 2]',1.79890170643156242368e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,5,'[2, 1]',1.79890170644080185885e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,6,'[3, 1, 2]',1.79890170644836330411e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,7,'[1, 3, 2]',1.79890170645680046081e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,8,'[2, 1]',1.79890170646273827551e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,9,'[3, 1, 2]',1.7989017064849219322e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,10,'[1, 3, 2]',1.79890170655293440819e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,11,'[1, 2, 2]',1.7989017065827076435e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(4,12,'[3, 2, 1]',1.79890170664096403115e+09,15.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,1,'[1, 3, 2]',1.7989017067569444179e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,2,'[3, 2, 1]',1.79890170678488492969e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
INSERT INTO "answers" VALUES(5,3,'[1, 2, 3]',1.79890170679376149172e+09,16.5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{}');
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
INSERT INTO "participants" VALUES(1,'efd13356425c1ceff0c6410e301d20fb',0,1,0,'panel-1','desktop','{"age": "25-34"}',12,12,1798901705.38175,1.79890170574548435215e+09,1.79890170574548435215e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,NULL,1.79890170543296623226e+09);
INSERT INTO "participants" VALUES(2,'cac3129352e97d0268a3b0ba57f0d5b3',0,1,1,'panel-2','desktop','{"age": "25-34"}',12,12,1.79890170576156473158e+09,1.7989017062655260563e+09,1.7989017062655260563e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,'Wore sunglasses',1.79890170578112173083e+09);
INSERT INTO "participants" VALUES(3,'b5d35face3451e437198da7fe508a777',0,1,2,'panel-3','desktop','{"age": "25-34"}',12,12,1.79890170627319979663e+09,1.79890170639525723457e+09,1.79890170639525723457e+09,'{"brightness_right": 0, "brightness_tries": 1, "brightness_passed": false, "gold_missed": 0, "trap_missed": 1}',NULL,NULL,1.79890170628171682356e+09);
INSERT INTO "participants" VALUES(4,'03600684c4c4f484b62afb3be7141a5e',0,1,3,'panel-4','desktop','{"age": "25-34"}',12,12,1.7989017064012718201e+09,1.79890170664096403115e+09,1.79890170664096403115e+09,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true, "trap_missed": 1, "gold_missed": 0}',NULL,NULL,1.79890170641386842723e+09);
INSERT INTO "participants" VALUES(5,'032929d5541d1051b66c0a77b86192aa',0,1,4,'panel-5','desktop','{"age": "25-34"}',12,3,1.79890170666540098187e+09,1.79890170679376149172e+09,NULL,'{"brightness_right": 1, "brightness_tries": 1, "brightness_passed": true}',NULL,NULL,1.79890170671771907804e+09);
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
INSERT INTO "protocols" VALUES(1,'80a9605689db2fb21c69bfa47d46b5489eb47036337df8ea2832b4dfa329b03d','87314ba93e79da714fe38fdbb3605034b5d8d725dcdf268c01e0ab89c3abe733',1,'cpu','You will look at pictures of 3D objects and judge how they look.

We store your answers, how long they took, the size of your screen and what you choose to tell us about yourself. If a panel sent you here, we also store your panel id. We do not store your name or IP address. A cookie keeps your place.

Taking part is voluntary, and you can stop at any time. The answers are used for research and may be published in a form that does not identify you.','{"method": "rank", "seed": 1, "criteria": ["quality", "similarity"], "design.max_cards": 3, "design.cover_conditions": true, "design.session_minutes": 30.0, "design.adaptive": false, "design.max_sources": 0, "design.ties": true, "design.counterbalance": false, "design.hidden_reference": true, "design.repeats": 1, "scale.labels": [], "scale.lowest": 1.0, "scale.step": 1.0, "scale.continuous": false, "display": "rotation", "render.seconds": 8.0, "text.quality_question": "Rank these from best to worst", "text.quality_best": "Best", "text.quality_worst": "Worst", "text.similarity_question": "Rank by likeness to the original", "text.similarity_best": "Most alike", "text.similarity_worst": "Least alike"}','{"age": {"label": "How old are you?", "options": ["18-24", "25-34", "35-44", "45-54", "55-64", "65 or older"]}, "gender": {"label": "What is your gender?", "options": ["Woman", "Man", "Another gender"]}, "eyesight": {"label": "Is your eyesight normal, with glasses if you wear them?", "options": ["Yes", "No", "Not sure"]}, "colour_vision": {"label": "Is your colour vision normal?", "options": ["Yes", "No", "Not sure"]}, "expertise": {"label": "How much have you worked with 3D graphics?", "options": ["Not at all", "A little", "A lot"]}}');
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
INSERT INTO "questions" VALUES(1,1,'rank','quality','plain','["reference", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,2,'rank','quality','painted','["codec-mid", "codec-fine", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,3,'rank','quality','plain','["codec-rough", "codec-mid", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,4,'rank','quality','painted','["reference", "codec-mid", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,5,'rank','quality','plain','["codec-rough", "codec-mid", "reference"]',1,'test','{}');
INSERT INTO "questions" VALUES(1,6,'rank','quality',' practice','["best", "worst"]',0,'trap','{"checked_card": 0, "instruction": "This question checks your attention. Whatever you see, choose card B as the best.", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(1,7,'rank','similarity','painted','["codec-fine", "codec-mid", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,8,'rank','similarity','plain','["codec-fine", "codec-mid", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,9,'rank','similarity','painted','["codec-rough", "codec-fine", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,10,'rank','similarity','plain','["codec-mid", "codec-rough", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(1,11,'rank','similarity',' practice','["best", "worst"]',0,'gold','{"checked_card": 1, "instruction": "", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(1,12,'rank','similarity','painted','["codec-mid", "reference", "codec-fine"]',1,'test','{}');
INSERT INTO "questions" VALUES(2,1,'rank','quality','painted','["codec-fine", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,2,'rank','quality','plain','["codec-mid", "codec-fine", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,3,'rank','quality','painted','["codec-rough", "reference", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,4,'rank','quality','plain','["codec-fine", "reference", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,5,'rank','quality','painted','["codec-rough", "codec-mid", "codec-fine"]',1,'test','{}');
INSERT INTO "questions" VALUES(2,6,'rank','quality',' practice','["worst", "best"]',0,'trap','{"checked_card": 1, "instruction": "This question checks your attention. Whatever you see, choose card A as the best.", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(2,7,'rank','similarity','plain','["codec-rough", "codec-fine", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,8,'rank','similarity',' practice','["worst", "best"]',0,'gold','{"checked_card": 0, "instruction": "", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(2,9,'rank','similarity','painted','["codec-mid", "reference", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,10,'rank','similarity','plain','["codec-rough", "reference", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,11,'rank','similarity','painted','["codec-mid", "codec-rough", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(2,12,'rank','similarity','plain','["codec-fine", "codec-mid", "codec-rough"]',1,'test','{}');
INSERT INTO "questions" VALUES(3,1,'rank','quality','painted','["codec-rough", "reference", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,2,'rank','quality','plain','["codec-fine", "reference", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,3,'rank','quality','painted','["codec-mid", "codec-fine", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,4,'rank','quality','plain','["codec-rough", "codec-mid", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,5,'rank','quality',' practice','["best", "worst"]',0,'gold','{"checked_card": 1, "instruction": "", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(3,6,'rank','quality','painted','["reference", "codec-fine", "codec-rough"]',1,'test','{}');
INSERT INTO "questions" VALUES(3,7,'rank','similarity','plain','["codec-mid", "reference", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,8,'rank','similarity',' practice','["best", "worst"]',0,'trap','{"checked_card": 0, "instruction": "This question checks your attention. Whatever you see, choose card B as the best.", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(3,9,'rank','similarity','painted','["codec-rough", "codec-fine", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,10,'rank','similarity','plain','["codec-fine", "codec-mid", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,11,'rank','similarity','painted','["codec-fine", "reference", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(3,12,'rank','similarity','plain','["reference", "codec-fine", "codec-mid"]',1,'test','{}');
INSERT INTO "questions" VALUES(4,1,'rank','quality','plain','["codec-mid", "codec-rough", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,2,'rank','quality','painted','["codec-mid", "codec-rough", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,3,'rank','quality','plain','["codec-rough", "codec-fine", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,4,'rank','quality','painted','["codec-fine", "codec-mid", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,5,'rank','quality',' practice','["worst", "best"]',0,'trap','{"checked_card": 1, "instruction": "This question checks your attention. Whatever you see, choose card A as the best.", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(4,6,'rank','quality','plain','["codec-rough", "reference", "codec-mid"]',1,'test','{}');
INSERT INTO "questions" VALUES(4,7,'rank','similarity','painted','["codec-fine", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,8,'rank','similarity',' practice','["worst", "best"]',0,'gold','{"checked_card": 0, "instruction": "", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(4,9,'rank','similarity','plain','["codec-mid", "codec-fine", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,10,'rank','similarity','painted','["reference", "codec-mid", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,11,'rank','similarity','plain','["reference", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(4,12,'rank','similarity','painted','["codec-rough", "codec-mid", "codec-fine"]',1,'test','{}');
INSERT INTO "questions" VALUES(5,1,'rank','quality','painted','["reference", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,2,'rank','quality','plain','["codec-mid", "codec-rough", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,3,'rank','quality','painted','["codec-fine", "codec-mid", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,4,'rank','quality',' practice','["best", "worst"]',0,'gold','{"checked_card": 1, "instruction": "", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(5,5,'rank','quality','plain','["reference", "codec-fine", "codec-rough"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,6,'rank','quality','painted','["codec-rough", "codec-mid", "reference"]',1,'test','{}');
INSERT INTO "questions" VALUES(5,7,'rank','similarity','plain','["codec-rough", "codec-fine", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,8,'rank','similarity','painted','["codec-mid", "codec-rough", "reference"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,9,'rank','similarity','plain','["codec-fine", "codec-rough", "codec-mid"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,10,'rank','similarity','painted','["codec-rough", "codec-mid", "codec-fine"]',0,'test','{}');
INSERT INTO "questions" VALUES(5,11,'rank','similarity',' practice','["best", "worst"]',0,'trap','{"checked_card": 0, "instruction": "This question checks your attention. Whatever you see, choose card B as the best.", "lowest_right": 2, "highest_right": 2}');
INSERT INTO "questions" VALUES(5,12,'rank','similarity','plain','["codec-fine", "reference", "codec-rough"]',1,'test','{}');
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
INSERT INTO "study" VALUES('59129d44eecd70ce5c9028973f11c74baf6ce2ca004d3073f19e9f536cbe7f6b','d0397f094f27c9d2a849006e33829bf8',0,1);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX participants_by_origin ON participants (simulated);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('builds',1);
INSERT INTO "sqlite_sequence" VALUES('participants',5);
COMMIT;
