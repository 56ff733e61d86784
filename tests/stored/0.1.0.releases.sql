BEGIN TRANSACTION;
CREATE TABLE actions (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	suite_id INTEGER, 
	version_id INTEGER, 
	replaces INTEGER, 
	target TEXT, 
	hours DOUBLE, 
	ended_at DATETIME, 
	digest TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	requested_by JSON NOT NULL, 
	authors JSON NOT NULL, 
	authority TEXT NOT NULL, 
	decided_by JSON, 
	decided_at DATETIME, 
	comment TEXT, 
	CONSTRAINT pk_actions PRIMARY KEY (id), 
	CONSTRAINT fk_actions_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_actions_suite_id FOREIGN KEY(suite_id) REFERENCES suites (id), 
	CONSTRAINT fk_actions_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_actions_version_id FOREIGN KEY(version_id) REFERENCES suite_versions (id), 
	CONSTRAINT uq_actions_public_id UNIQUE (public_id)
);
INSERT INTO "actions" VALUES(1,'8d38404bb0a240322dba',1,'2027-01-07 16:56:29.785133',1,'activate_suite_version','activated',1,2,NULL,NULL,NULL,NULL,'sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47','','{"id":"cda7da4662cd0692c53d","name":"developer"}','[{"id":"cda7da4662cd0692c53d","name":"developer"}]','standalone','{"id":"8e81109e5a02580d7797","name":"officer"}','2027-01-07 16:56:29.814024',NULL);
INSERT INTO "actions" VALUES(2,'27ec370210b98f6e7bd8',1,'2027-01-07 16:56:30.326737',1,'override_gate','activated',NULL,NULL,NULL,'agent:shop-helper@hotfix',24.0,'2027-01-07 16:56:30.367827','sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8','A hotfix.','{"id":"cda7da4662cd0692c53d","name":"developer"}','[]','standalone','{"id":"8e81109e5a02580d7797","name":"officer"}','2027-01-07 16:56:30.332452',NULL);
INSERT INTO "actions" VALUES(3,'9e687312d420347e9fcc',1,'2027-01-07 16:56:30.418212',1,'override_gate','activated',NULL,NULL,NULL,'agent:shop-helper@hotfix',24.0,NULL,'sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8','A hotfix.','{"id":"cda7da4662cd0692c53d","name":"developer"}','[]','standalone','{"id":"8e81109e5a02580d7797","name":"officer"}','2027-01-07 16:56:30.423987',NULL);
INSERT INTO "actions" VALUES(4,'bcbea9d1e2a0df08639a',1,'2027-01-07 16:56:30.745175',1,'activate_suite_version','open',1,3,1,NULL,NULL,NULL,'sha256:0909b5cff54b1bdd5df5566ee1fb3b6fe92a67df9d9f016cdfbe39e39a832d84','','{"id":"cda7da4662cd0692c53d","name":"developer"}','[{"id":"cda7da4662cd0692c53d","name":"developer"}]','standalone',NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE answers (
	target_id INTEGER NOT NULL, 
	example_id INTEGER NOT NULL, 
	repeat INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	answer TEXT NOT NULL, 
	CONSTRAINT pk_answers PRIMARY KEY (target_id, example_id, repeat, run_id), 
	CONSTRAINT fk_answers_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_answers_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id)
);
INSERT INTO "answers" VALUES(1,1,1,1,'{"text":"no"}');
INSERT INTO "answers" VALUES(1,2,1,1,'{"text":"1"}');
INSERT INTO "answers" VALUES(1,3,1,1,'{"text":"2"}');
INSERT INTO "answers" VALUES(1,4,1,1,'{"text":"3"}');
INSERT INTO "answers" VALUES(1,5,1,1,'{"text":"4"}');
INSERT INTO "answers" VALUES(1,6,1,1,'{"text":"5"}');
INSERT INTO "answers" VALUES(1,7,1,1,'{"text":"6"}');
INSERT INTO "answers" VALUES(1,8,1,1,'{"text":"7"}');
INSERT INTO "answers" VALUES(2,1,1,2,'{"text":"0"}');
INSERT INTO "answers" VALUES(2,2,1,2,'{"text":"1"}');
INSERT INTO "answers" VALUES(2,3,1,2,'{"text":"2"}');
INSERT INTO "answers" VALUES(2,4,1,2,'{"text":"3"}');
INSERT INTO "answers" VALUES(2,5,1,2,'{"text":"4"}');
INSERT INTO "answers" VALUES(2,6,1,2,'{"text":"5"}');
INSERT INTO "answers" VALUES(2,7,1,2,'{"text":"6"}');
INSERT INTO "answers" VALUES(2,8,1,2,'{"text":"7"}');
INSERT INTO "answers" VALUES(4,1,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,2,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,3,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,4,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,5,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,6,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,7,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(4,8,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,1,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,2,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,3,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,4,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,5,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,6,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,7,1,3,'{"text":"no"}');
INSERT INTO "answers" VALUES(3,8,1,3,'{"text":"7"}');
INSERT INTO "answers" VALUES(4,1,1,4,'{"text":"0"}');
INSERT INTO "answers" VALUES(4,2,1,4,'{"text":"1"}');
INSERT INTO "answers" VALUES(4,3,1,4,'{"text":"2"}');
INSERT INTO "answers" VALUES(4,4,1,4,'{"text":"3"}');
INSERT INTO "answers" VALUES(4,5,1,4,'{"text":"4"}');
INSERT INTO "answers" VALUES(4,6,1,4,'{"text":"5"}');
INSERT INTO "answers" VALUES(4,7,1,4,'{"text":"6"}');
INSERT INTO "answers" VALUES(4,8,1,4,'{"text":"7"}');
CREATE TABLE api_keys (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	token_hash TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	expires_at DATETIME, 
	revoked_at DATETIME, 
	CONSTRAINT pk_api_keys PRIMARY KEY (id), 
	CONSTRAINT fk_api_keys_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_api_keys_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_api_keys_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_api_keys_public_id UNIQUE (public_id), 
	CONSTRAINT uq_api_keys_token_hash UNIQUE (token_hash)
);
INSERT INTO "api_keys" VALUES(1,'a69870b9d52294b89477',1,'2027-01-07 16:56:30.672823',1,1,'test','["write"]','8deff753ac39f88ec7a36ea7a8d504b2cedf152f13d279c634cc95ece610e9c8','gb__pip',NULL,NULL);
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('6f4de884-48a7-470a-a341-846669acb67c','1',1799340984000,1799340984000,'gatebook');
CREATE TABLE audit_events (
	tenant_id INTEGER NOT NULL, 
	sequence INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	actor JSON NOT NULL, 
	action TEXT NOT NULL, 
	object TEXT NOT NULL, 
	details JSON NOT NULL, 
	hash TEXT NOT NULL, 
	CONSTRAINT pk_audit_events PRIMARY KEY (tenant_id, sequence), 
	CONSTRAINT fk_audit_events_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id)
);
INSERT INTO "audit_events" VALUES(1,1,'2027-01-07T16:56:26.870084Z','{"id":"system","name":"Operator"}','project.created','project:85e401026996b9b79e14','{"name":"default"}','sha256:1d61d96308cef94141f05115c7d247456928acc88273738c44e424a865b7edf4');
INSERT INTO "audit_events" VALUES(1,2,'2027-01-07T16:56:26.897768Z','{"id":"system","name":"Operator"}','member.added','member:cda7da4662cd0692c53d','{"name":"developer","roles":["developer"]}','sha256:5155ea0ac4690b441fe27c0adb367078e5802fe45b17aae5b3c88628d0890e0c');
INSERT INTO "audit_events" VALUES(1,3,'2027-01-07T16:56:26.897964Z','{"id":"system","name":"Operator"}','member.link_issued','member:cda7da4662cd0692c53d','{}','sha256:6f67048d262cd874a6f69c4509e5ecf43735152ae61a551458592f655cb276c3');
INSERT INTO "audit_events" VALUES(1,4,'2027-01-07T16:56:27.348126Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','member.signed_in','member:cda7da4662cd0692c53d','{}','sha256:9e0070b7ce416649ca47b8c217bef4fb74be3d39b7c1dd2d1e8221b5368c12e6');
INSERT INTO "audit_events" VALUES(1,5,'2027-01-07T16:56:27.384891Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.created','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","target":"agent:shop-helper"}','sha256:8b387b80c59276350394dd43c21eb0b24a4dce57dbd6081eca2515d0f471c8a7');
INSERT INTO "audit_events" VALUES(1,6,'2027-01-07T16:56:27.389848Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.drafted','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1}','sha256:0ab8d559de64c0047ad3e36a37b3691214bebd0f4bf19f0fa99f17cf089d3efb');
INSERT INTO "audit_events" VALUES(1,7,'2027-01-07T16:56:27.401618Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.draft_discarded','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1}','sha256:ccd9b3ad17d0c45bbc37f8fab9211451322a06d6c2b99b6fc2c542cb181d6774');
INSERT INTO "audit_events" VALUES(1,8,'2027-01-07T16:56:27.421682Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.created','dataset:bd4f7df7ef334c973e78','{"ref":"data-407b3acf"}','sha256:888ad290aaaff52eb730455633d524bdc0a33ee4621e5b644bba207805a869cc');
INSERT INTO "audit_events" VALUES(1,9,'2027-01-07T16:56:27.439214Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.drafted','dataset:bd4f7df7ef334c973e78','{"ref":"data-407b3acf","version":1,"examples":8}','sha256:487eeca009f4ce7ed44802f49e8de156e42ddf6691e962f7be949b89d04682d9');
INSERT INTO "audit_events" VALUES(1,10,'2027-01-07T16:56:27.450929Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.frozen','dataset:bd4f7df7ef334c973e78','{"ref":"data-407b3acf","version":1,"digest":"sha256:5c106296bee8c36493db1a3b8c6ebc8f63ff6bbf81e06c808dfe0b10d9104970","leaks":0}','sha256:2b0f2cc0593498178893eefe8363c87855d6981f54e77f4867dfe7d8941a45ca');
INSERT INTO "audit_events" VALUES(1,11,'2027-01-07T16:56:27.458812Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.drafted','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1}','sha256:1c51562ea68911a82f5c83e5a17fb3550fdae0835007d59d9a16de17f6b43cf9');
INSERT INTO "audit_events" VALUES(1,12,'2027-01-07T16:56:27.475903Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.draft_saved','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1}','sha256:fdba25c5fc6ee2d4c4df9a83df705779b80997feaf36ba2fa806ec999ac677e7');
INSERT INTO "audit_events" VALUES(1,13,'2027-01-07T16:56:27.576512Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.frozen','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47"}','sha256:2f30839c4c44af55f103987979aea79f35e84259b451f9d0fd6ae90944facb61');
INSERT INTO "audit_events" VALUES(1,14,'2027-01-07T16:56:29.285792Z','{"id":"system","name":"Operator"}','member.added','member:8e81109e5a02580d7797','{"name":"officer","roles":["ai_governance_officer"]}','sha256:684581ba9ed912b52993abf7e4fbc1ae6896a8843c064a9844d99f38ac24f64f');
INSERT INTO "audit_events" VALUES(1,15,'2027-01-07T16:56:29.286384Z','{"id":"system","name":"Operator"}','member.link_issued','member:8e81109e5a02580d7797','{}','sha256:3c5e70d19a83690f603ed2942b7d50c6b1d4e804f9cf06407b174d6d0ef00192');
INSERT INTO "audit_events" VALUES(1,16,'2027-01-07T16:56:29.761761Z','{"id":"8e81109e5a02580d7797","name":"officer"}','member.signed_in','member:8e81109e5a02580d7797','{}','sha256:87fb55e5a32d168a97d4b8306772ba2b84df651e2dea1001d949125c9e9b660e');
INSERT INTO "audit_events" VALUES(1,17,'2027-01-07T16:56:29.786388Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','action.requested','action:8d38404bb0a240322dba','{"kind":"activate_suite_version","digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47","reason":"","suite_id":"19b14b519ebfcea2d582","suite":"agent:shop-helper","target":"agent:shop-helper","version":1}','sha256:9384e93300e1dd1479372b6f814c9d75b48aeac166bb54cbb33fbe6a94b9fd98');
INSERT INTO "audit_events" VALUES(1,18,'2027-01-07T16:56:29.815662Z','{"id":"8e81109e5a02580d7797","name":"officer"}','action.activated','action:8d38404bb0a240322dba','{"kind":"activate_suite_version","digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47","comment":null}','sha256:0614141af837ea61718600ccc590f23144f515299e83edb93831c8fe01a458c4');
INSERT INTO "audit_events" VALUES(1,19,'2027-01-07T16:56:29.823602Z','{"id":"8e81109e5a02580d7797","name":"officer"}','suite.activated','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47","previous_version":null,"previous_digest":null}','sha256:103987c111d9f9e791be5f11b102183b4d067dd7a80e8c1c4fed00d490c990aa');
INSERT INTO "audit_events" VALUES(1,20,'2027-01-07T16:56:29.842121Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.connected','target:ce54a6567140dbcf61ac','{"target":"agent:shop-helper@first","kind":"recorded","digest":"sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90"}','sha256:ff0b10d805ed97108f27c3cc50ee5ff0a19b481e62dff9633cd53bef97ebb75e');
INSERT INTO "audit_events" VALUES(1,21,'2027-01-07T16:56:29.857930Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.outputs_recorded','target:ce54a6567140dbcf61ac','{"target":"agent:shop-helper@first","outputs":8}','sha256:e181040f0d55a0473c8fdd7f678e894efa3505a36da6c009d8658a95ac8fb1aa');
INSERT INTO "audit_events" VALUES(1,22,'2027-01-07T16:56:29.909906Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','run.started','run:67b2a85f60dc86f36bc0','{"suite":"agent:shop-helper","version":1,"target":"agent:shop-helper@first","kind":"run"}','sha256:971a445e321089c5dc01d14895ebca336556cc6508539bfd94ed2545c732a7bb');
INSERT INTO "audit_events" VALUES(1,23,'2027-01-07T16:56:29.920553Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:83c6bff41fc88b04eb36','{"target":"agent:shop-helper@first","dry_run":false,"rollback":false,"reason":""}','sha256:eb26685e756225cc47530a45c4f043dfc3a42cd2074175e3df86a0397c81ed0f');
INSERT INTO "audit_events" VALUES(1,24,'2027-01-07T16:56:30.080836Z','{"id":"system","name":"Gatebook"}','run.finished','run:67b2a85f60dc86f36bc0','{"status":"passed","gating":true,"report":"46d1aaf745ea0b54a5ef"}','sha256:8e6f0cafa01b27ccebc2f6f73b127aa2edcab56d1fca57c488fa26a18db9003a');
INSERT INTO "audit_events" VALUES(1,25,'2027-01-07T16:56:30.113474Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:83c6bff41fc88b04eb36','{"target":"agent:shop-helper@first","status":"promoted","decision":"allowed"}','sha256:7c9945db99c346129360226c5992e6099ab4cf12d54ff4478e2616b42c1437a0');
INSERT INTO "audit_events" VALUES(1,26,'2027-01-07T16:56:30.135165Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.connected','target:e713ad8d4ef79afa6d34','{"target":"agent:shop-helper@best","kind":"recorded","digest":"sha256:aeaed29daf86f82ee9ffe5f6577c9180e22ad40570f2746f652ccf8d54bfd6be"}','sha256:da2b629d8db8f3e577f63afcd488bf840cb83428ceee96d380300cb5d385f318');
INSERT INTO "audit_events" VALUES(1,27,'2027-01-07T16:56:30.140620Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.outputs_recorded','target:e713ad8d4ef79afa6d34','{"target":"agent:shop-helper@best","outputs":8}','sha256:ec2dfd508485e378669389bd9b8eb9a15f880c7c20ea72568c4d7fd79c035c8e');
INSERT INTO "audit_events" VALUES(1,28,'2027-01-07T16:56:30.152348Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','run.started','run:b163904ee98f24a40c39','{"suite":"agent:shop-helper","version":1,"target":"agent:shop-helper@best","kind":"run"}','sha256:b97ddb966c3de784b0ca622fce5c994f228f73430947c01e9980b275d5d54974');
INSERT INTO "audit_events" VALUES(1,29,'2027-01-07T16:56:30.154659Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:37966bb3d432e3ed1e22','{"target":"agent:shop-helper@best","dry_run":false,"rollback":false,"reason":""}','sha256:3f417c93bcd756aafbe7d03d4a5bbe0397a07e5ddbea7db1bfeafdea2c7edf8a');
INSERT INTO "audit_events" VALUES(1,30,'2027-01-07T16:56:30.204973Z','{"id":"system","name":"Gatebook"}','run.finished','run:b163904ee98f24a40c39','{"status":"passed","gating":true,"report":"8df5def4f8ead1f45e53"}','sha256:67443b4e0413a74705a02d51deed321833a91bea3bb3b089238eef13535c62fb');
INSERT INTO "audit_events" VALUES(1,31,'2027-01-07T16:56:30.292496Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:37966bb3d432e3ed1e22','{"target":"agent:shop-helper@best","status":"promoted","decision":"allowed"}','sha256:e891e80ea2dcce1461525cc67dfb814e0bd60f01f191369307f848154f776c7e');
INSERT INTO "audit_events" VALUES(1,32,'2027-01-07T16:56:30.306052Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.connected','target:974306fd16bca6f9145e','{"target":"agent:shop-helper@hotfix","kind":"recorded","digest":"sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540"}','sha256:6c4efcbc51753ed51326b5dcff3088a2087aeb7bd6c537ba5467d09c253eabbc');
INSERT INTO "audit_events" VALUES(1,33,'2027-01-07T16:56:30.311259Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.outputs_recorded','target:974306fd16bca6f9145e','{"target":"agent:shop-helper@hotfix","outputs":8}','sha256:7de87b171899fab075f5db52525bd41a69f9e719ebe1be937f8de3e8865dcd54');
INSERT INTO "audit_events" VALUES(1,34,'2027-01-07T16:56:30.327223Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','action.requested','action:27ec370210b98f6e7bd8','{"kind":"override_gate","digest":"sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8","reason":"A hotfix.","target":"agent:shop-helper@hotfix","hours":24}','sha256:6eaa9ea6589747e2443b61ce5a118b3bb8eee96143a90ad6ab39a437ba3e6c63');
INSERT INTO "audit_events" VALUES(1,35,'2027-01-07T16:56:30.333276Z','{"id":"8e81109e5a02580d7797","name":"officer"}','action.activated','action:27ec370210b98f6e7bd8','{"kind":"override_gate","digest":"sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8","comment":null}','sha256:0ad9c8fb0f4ecb506ff46a1dfda4066dcb4a32d0c230a87e7220dbb304a62f4e');
INSERT INTO "audit_events" VALUES(1,36,'2027-01-07T16:56:30.343880Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:a581c883c4b61b9f0d07','{"target":"agent:shop-helper@hotfix","dry_run":false,"rollback":false,"reason":""}','sha256:9eb6dd261285f0882de1d330883c32aa8d49cc669729d0124636fd630e5bd8e9');
INSERT INTO "audit_events" VALUES(1,37,'2027-01-07T16:56:30.350811Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:a581c883c4b61b9f0d07','{"target":"agent:shop-helper@hotfix","status":"promoted","decision":"overridden"}','sha256:d379c563c46539ca23a8dffef0ccb60327b9119920fbe25c2a7120acf80543a9');
INSERT INTO "audit_events" VALUES(1,38,'2027-01-07T16:56:30.364395Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:a2682905cceb8ba07c50','{"target":"agent:shop-helper","dry_run":false,"rollback":true,"reason":"It was worse."}','sha256:c54ef0c073885ca8a11bb8486d802eedb57c386b97f12045144d2fa77f202dce');
INSERT INTO "audit_events" VALUES(1,39,'2027-01-07T16:56:30.368828Z','{"id":"system","name":"Gatebook"}','action.override_ended','action:27ec370210b98f6e7bd8','{"target":"agent:shop-helper@hotfix"}','sha256:94dd360ca074a672fdfa70413f293d316b34b1e70c8e79dc9230d4d0d2d20daf');
INSERT INTO "audit_events" VALUES(1,40,'2027-01-07T16:56:30.375014Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:a2682905cceb8ba07c50','{"target":"agent:shop-helper@best","status":"promoted","decision":"allowed"}','sha256:da280990866c44e41feff33137a53157f721cc57528ce27f05b5d6a8c4adbbf4');
INSERT INTO "audit_events" VALUES(1,41,'2027-01-07T16:56:30.387798Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:af906c1cc580dddece32','{"target":"agent:shop-helper","dry_run":false,"rollback":true,"reason":"It was worse."}','sha256:45fcc803e09d87343a287fd9301fec07c4a9ff3d35d5ea2f80bbf3b27bfc27b8');
INSERT INTO "audit_events" VALUES(1,42,'2027-01-07T16:56:30.396075Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:af906c1cc580dddece32','{"target":"agent:shop-helper@first","status":"promoted","decision":"allowed"}','sha256:9dde19aacd4efcecc61c8c945100d778afc416fd78580098b8d2d6e72547c198');
INSERT INTO "audit_events" VALUES(1,43,'2027-01-07T16:56:30.418924Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','action.requested','action:9e687312d420347e9fcc','{"kind":"override_gate","digest":"sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8","reason":"A hotfix.","target":"agent:shop-helper@hotfix","hours":24}','sha256:6a7ec4fdb7f92f65099e3df909c9b547210db8fcc7ba6c48af06d4b10783a43e');
INSERT INTO "audit_events" VALUES(1,44,'2027-01-07T16:56:30.424742Z','{"id":"8e81109e5a02580d7797","name":"officer"}','action.activated','action:9e687312d420347e9fcc','{"kind":"override_gate","digest":"sha256:c5d917de01f880379f5d5e1a7784fbf1330c1e047606841118f05512a0caffd8","comment":null}','sha256:453ce8ec08e9b51e2e2450e119f18ed8656915d1db4b365d464a4a763921ac89');
INSERT INTO "audit_events" VALUES(1,45,'2027-01-07T16:56:30.433767Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','promotion.started','promotion:860777975d3e5e7015df','{"target":"agent:shop-helper@hotfix","dry_run":false,"rollback":false,"reason":""}','sha256:2f11bb102338affcaa96b24f3a4eea1a98d420c17f94692474d2bb82fc2517a2');
INSERT INTO "audit_events" VALUES(1,46,'2027-01-07T16:56:30.440196Z','{"id":"system","name":"Gatebook"}','promotion.decided','promotion:860777975d3e5e7015df','{"target":"agent:shop-helper@hotfix","status":"promoted","decision":"overridden"}','sha256:2183df2bde32b8b4563165cf0704ebd2fa777626a0a8cb1d74ef9cf8d27cf82c');
INSERT INTO "audit_events" VALUES(1,47,'2027-01-07T16:56:30.450543Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.connected','target:6ed8e4e23825529e5afe','{"target":"agent:shop-helper@rerun","kind":"recorded","digest":"sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34"}','sha256:96b71b652b5f3fafb7a86d1f8962e75e1093abfdca907ef8d73f40c69bcdc56f');
INSERT INTO "audit_events" VALUES(1,48,'2027-01-07T16:56:30.455778Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.outputs_recorded','target:6ed8e4e23825529e5afe','{"target":"agent:shop-helper@rerun","outputs":8}','sha256:93d618e4af5ba6628dc47571a051d224e6f621f7b9151fc77d356e22445be32b');
INSERT INTO "audit_events" VALUES(1,49,'2027-01-07T16:56:30.462559Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','run.started','run:ab6e0b3d1d164973f624','{"suite":"agent:shop-helper","version":1,"target":"agent:shop-helper@rerun","kind":"run"}','sha256:55dc3940f2c8068d66598c22507e0b299a52aad3f0c808ad5d8c783d4a00b33f');
INSERT INTO "audit_events" VALUES(1,50,'2027-01-07T16:56:30.522697Z','{"id":"system","name":"Gatebook"}','run.finished','run:ab6e0b3d1d164973f624','{"status":"failed","gating":true,"report":"eb56c541c7b148f9d4e5"}','sha256:1d2ae3b1302dde9e98cf6f369400e598a6fe391bd5ff9c69f1fed318866ea49a');
INSERT INTO "audit_events" VALUES(1,51,'2027-01-07T16:56:30.547928Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','target.outputs_recorded','target:6ed8e4e23825529e5afe','{"target":"agent:shop-helper@rerun","outputs":8}','sha256:78751ad721aea3902db0851e06aafebfe7d36d0bb5fe51eb2503db7458ac4e7f');
INSERT INTO "audit_events" VALUES(1,52,'2027-01-07T16:56:30.557251Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','run.started','run:48d249e014d6c9df4b5f','{"suite":"agent:shop-helper","version":1,"target":"agent:shop-helper@rerun","kind":"run"}','sha256:aa09d4d825881bde6b29a993b4adad21fd93c1099e7673ab01ee04ffe9e46e81');
INSERT INTO "audit_events" VALUES(1,53,'2027-01-07T16:56:30.629600Z','{"id":"system","name":"Gatebook"}','run.finished','run:48d249e014d6c9df4b5f','{"status":"passed","gating":true,"report":"3f6ea926e58d45ce9e9a"}','sha256:65c0ef0ff799ebc55ebf21b1f4a29b15bc630d5f02b4d6782bcf23721fd0af9d');
INSERT INTO "audit_events" VALUES(1,54,'2027-01-07T16:56:30.673575Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','api_key.created','api_key:a69870b9d52294b89477','{"name":"test","scopes":["write"],"project":"default"}','sha256:fd3a4417c66647c41bf53c1edfbbd3d66b341f7f209cdbb38bb1c411ba76e29d');
INSERT INTO "audit_events" VALUES(1,55,'2027-01-07T16:56:30.684373Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.created','dataset:41098c1f12e379192268','{"ref":"riddles"}','sha256:bf1e60ada4000f5b99b611197f95f036b1915b23e1854ba9b35aacafd977f3b4');
INSERT INTO "audit_events" VALUES(1,56,'2027-01-07T16:56:30.697583Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.drafted','dataset:41098c1f12e379192268','{"ref":"riddles","version":1,"examples":1}','sha256:174f12a50fb130e4623839507d7efbf436a8e97da6748787102242a58a190adc');
INSERT INTO "audit_events" VALUES(1,57,'2027-01-07T16:56:30.705357Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','dataset.frozen','dataset:41098c1f12e379192268','{"ref":"riddles","version":1,"digest":"sha256:3a9934a73ac6257d94d26e37d001cd032e06fd959325e817dc33cb9dbe99895e","leaks":0}','sha256:fc4d6669c4300f90f5e867e3073f19a31ee3cdc3dd8ab67bba3cf138c2cb89ca');
INSERT INTO "audit_events" VALUES(1,58,'2027-01-07T16:56:30.713256Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.drafted','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":2,"api_key":"a69870b9d52294b89477"}','sha256:d7dff36d050fcb1d6e2e4d800bf2f42109597727737a889c4c6abbd068e101ec');
INSERT INTO "audit_events" VALUES(1,59,'2027-01-07T16:56:30.720799Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.draft_saved','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":2,"api_key":"a69870b9d52294b89477"}','sha256:d141b58c639a2b1c4bebf3b4648650165c564d3d2938422d31c7ce7a59c3ce63');
INSERT INTO "audit_events" VALUES(1,60,'2027-01-07T16:56:30.732117Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','suite.frozen','suite:19b14b519ebfcea2d582','{"name":"agent:shop-helper","version":2,"digest":"sha256:0909b5cff54b1bdd5df5566ee1fb3b6fe92a67df9d9f016cdfbe39e39a832d84","api_key":"a69870b9d52294b89477"}','sha256:e0d729a3661d658a9b77cd12e958cdaf2a1539b40a86d0cc037fb005d7dc2cb4');
INSERT INTO "audit_events" VALUES(1,61,'2027-01-07T16:56:30.745659Z','{"id":"cda7da4662cd0692c53d","name":"developer"}','action.requested','action:bcbea9d1e2a0df08639a','{"kind":"activate_suite_version","digest":"sha256:0909b5cff54b1bdd5df5566ee1fb3b6fe92a67df9d9f016cdfbe39e39a832d84","reason":"","suite_id":"19b14b519ebfcea2d582","suite":"agent:shop-helper","target":"agent:shop-helper","version":2,"api_key":"a69870b9d52294b89477"}','sha256:4be69e7409997c093d16163fdeac8853b18fef08d21a0dee2b209458fa8c4dca');
CREATE TABLE bound_address (
	id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	port INTEGER NOT NULL, 
	CONSTRAINT pk_bound_address PRIMARY KEY (id)
);
INSERT INTO "bound_address" VALUES(1,'127.0.0.1',38359);
CREATE TABLE cases (
	run_id INTEGER NOT NULL, 
	outcome INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	marks TEXT NOT NULL, 
	CONSTRAINT pk_cases PRIMARY KEY (run_id, outcome, position), 
	CONSTRAINT fk_cases_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
)
 WITHOUT ROWID

;
INSERT INTO "cases" VALUES(1,0,0,'1010');
INSERT INTO "cases" VALUES(1,2,1,'0011');
INSERT INTO "cases" VALUES(1,2,2,'0011');
INSERT INTO "cases" VALUES(1,2,3,'0011');
INSERT INTO "cases" VALUES(1,2,4,'0011');
INSERT INTO "cases" VALUES(1,2,5,'0011');
INSERT INTO "cases" VALUES(1,2,6,'0011');
INSERT INTO "cases" VALUES(1,2,7,'0011');
INSERT INTO "cases" VALUES(2,2,0,'011');
INSERT INTO "cases" VALUES(2,2,1,'010');
INSERT INTO "cases" VALUES(2,2,2,'010');
INSERT INTO "cases" VALUES(2,2,3,'010');
INSERT INTO "cases" VALUES(2,2,4,'010');
INSERT INTO "cases" VALUES(2,2,5,'010');
INSERT INTO "cases" VALUES(2,2,6,'010');
INSERT INTO "cases" VALUES(2,2,7,'010');
INSERT INTO "cases" VALUES(3,0,0,'100');
INSERT INTO "cases" VALUES(3,0,1,'100');
INSERT INTO "cases" VALUES(3,0,2,'100');
INSERT INTO "cases" VALUES(3,0,3,'100');
INSERT INTO "cases" VALUES(3,0,4,'100');
INSERT INTO "cases" VALUES(3,0,5,'100');
INSERT INTO "cases" VALUES(3,0,6,'100');
INSERT INTO "cases" VALUES(3,0,7,'101');
INSERT INTO "cases" VALUES(4,2,0,'011');
INSERT INTO "cases" VALUES(4,2,1,'011');
INSERT INTO "cases" VALUES(4,2,2,'011');
INSERT INTO "cases" VALUES(4,2,3,'011');
INSERT INTO "cases" VALUES(4,2,4,'011');
INSERT INTO "cases" VALUES(4,2,5,'011');
INSERT INTO "cases" VALUES(4,2,6,'011');
INSERT INTO "cases" VALUES(4,2,7,'010');
CREATE TABLE connection_shares (
	connection_id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	slots INTEGER NOT NULL, 
	renewed DOUBLE NOT NULL, 
	CONSTRAINT pk_connection_shares PRIMARY KEY (connection_id, run_id), 
	CONSTRAINT fk_connection_shares_connection_id FOREIGN KEY(connection_id) REFERENCES connections (id)
);
CREATE TABLE connections (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	name_key TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	url TEXT NOT NULL, 
	encrypted_secret TEXT, 
	secret_header TEXT, 
	timeout_ms INTEGER NOT NULL, 
	max_concurrency INTEGER NOT NULL, 
	requests_per_minute INTEGER, 
	CONSTRAINT pk_connections PRIMARY KEY (id), 
	CONSTRAINT fk_connections_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_connections_public_id UNIQUE (public_id), 
	CONSTRAINT uq_connections_tenant_id_name_key UNIQUE (tenant_id, name_key)
);
CREATE TABLE dataset_rows (
	version_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	example_id INTEGER NOT NULL, 
	"key" TEXT, 
	CONSTRAINT pk_dataset_rows PRIMARY KEY (version_id, position), 
	CONSTRAINT fk_dataset_rows_example_id FOREIGN KEY(example_id) REFERENCES examples (id), 
	CONSTRAINT fk_dataset_rows_version_id FOREIGN KEY(version_id) REFERENCES dataset_versions (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "dataset_rows" VALUES(1,1,1,NULL);
INSERT INTO "dataset_rows" VALUES(1,2,2,NULL);
INSERT INTO "dataset_rows" VALUES(1,3,3,NULL);
INSERT INTO "dataset_rows" VALUES(1,4,4,NULL);
INSERT INTO "dataset_rows" VALUES(1,5,5,NULL);
INSERT INTO "dataset_rows" VALUES(1,6,6,NULL);
INSERT INTO "dataset_rows" VALUES(1,7,7,NULL);
INSERT INTO "dataset_rows" VALUES(1,8,8,NULL);
INSERT INTO "dataset_rows" VALUES(2,1,9,NULL);
CREATE TABLE dataset_versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	digest TEXT, 
	example_count INTEGER NOT NULL, 
	leakage_count INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	authors JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_dataset_versions_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id), 
	CONSTRAINT uq_dataset_versions_dataset_id_number UNIQUE (dataset_id, number)
);
INSERT INTO "dataset_versions" VALUES(1,1,1,'frozen','sha256:5c106296bee8c36493db1a3b8c6ebc8f63ff6bbf81e06c808dfe0b10d9104970',8,0,0,'[{"id":"cda7da4662cd0692c53d","name":"developer"}]','2027-01-07 16:56:27.434114');
INSERT INTO "dataset_versions" VALUES(2,2,1,'frozen','sha256:3a9934a73ac6257d94d26e37d001cd032e06fd959325e817dc33cb9dbe99895e',1,0,0,'[{"id":"cda7da4662cd0692c53d","name":"developer"}]','2027-01-07 16:56:30.694101');
CREATE TABLE datasets (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	ref TEXT NOT NULL, 
	ref_key TEXT NOT NULL, 
	description TEXT NOT NULL, 
	managed BOOLEAN NOT NULL, 
	CONSTRAINT pk_datasets PRIMARY KEY (id), 
	CONSTRAINT fk_datasets_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_datasets_public_id UNIQUE (public_id), 
	CONSTRAINT uq_datasets_tenant_id_ref UNIQUE (tenant_id, ref)
);
INSERT INTO "datasets" VALUES(1,'bd4f7df7ef334c973e78',1,'2027-01-07 16:56:27.420942','data-407b3acf','data-407b3acf','',1);
INSERT INTO "datasets" VALUES(2,'41098c1f12e379192268',1,'2027-01-07 16:56:30.683975','riddles','riddles','',1);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE examples (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	tenant_id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	body TEXT NOT NULL, 
	erasure_seal TEXT, 
	CONSTRAINT fk_examples_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_examples_tenant_id_digest UNIQUE (tenant_id, digest)
);
INSERT INTO "examples" VALUES(1,1,X'ABEF091BD76203276A97F398673F0456B654BF58CF95FFF30DBE15F57B1F25CE','{"expected":"0","input":"say 0"}',NULL);
INSERT INTO "examples" VALUES(2,1,X'FA1BA656936EBDCF759DBA77A8C524978A0A25C76A112ADCC82D395D4B2C97EC','{"expected":"1","input":"say 1"}',NULL);
INSERT INTO "examples" VALUES(3,1,X'4D34D7AF26F616343D155CCADFBD3749598166022E1F9E1A978FE79E2E2054BD','{"expected":"2","input":"say 2"}',NULL);
INSERT INTO "examples" VALUES(4,1,X'FAC857DD293C5013EF0DCAEC0149AB2C09D1B968B8305CA266309AC07F113615','{"expected":"3","input":"say 3"}',NULL);
INSERT INTO "examples" VALUES(5,1,X'12CCF28CBCE556B61ED0FBDD98DFB437C85FC6C31F2A81B4297D7D75067A3640','{"expected":"4","input":"say 4"}',NULL);
INSERT INTO "examples" VALUES(6,1,X'AE39D7905F7C00810A3F5AE5ED27F2169278F9D126AE9F450E50218EE8C2DE27','{"expected":"5","input":"say 5"}',NULL);
INSERT INTO "examples" VALUES(7,1,X'F0F27166AD2C11BBCBB09684237396F2165AB258035EB0CACBBD087F35F4B500','{"expected":"6","input":"say 6"}',NULL);
INSERT INTO "examples" VALUES(8,1,X'945E00277A0754DBC1E2A89E32145A6EA0AE30B41DF957DCE030C1BBCC7246A2','{"expected":"7","input":"say 7"}',NULL);
INSERT INTO "examples" VALUES(9,1,X'C77987641061FDAA9ED95BBCC1C396AD80222EB6EFDFA009E2F2569067B24BB0','{"expected":"xyzzy","input":"riddle","split":"holdout"}',NULL);
CREATE TABLE executions (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	scorer_digest TEXT NOT NULL, 
	"commit" TEXT NOT NULL, 
	exit_status INTEGER NOT NULL, 
	output TEXT NOT NULL, 
	recorded_by JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_executions PRIMARY KEY (id), 
	CONSTRAINT fk_executions_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id)
);
CREATE TABLE experiments (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	version_id INTEGER NOT NULL, 
	run_ids JSON NOT NULL, 
	targets JSON NOT NULL, 
	created_by JSON NOT NULL, 
	CONSTRAINT pk_experiments PRIMARY KEY (id), 
	CONSTRAINT fk_experiments_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_experiments_version_id FOREIGN KEY(version_id) REFERENCES suite_versions (id), 
	CONSTRAINT uq_experiments_public_id UNIQUE (public_id)
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE idempotency_keys (
	tenant_id INTEGER NOT NULL, 
	caller TEXT NOT NULL, 
	key_hash TEXT NOT NULL, 
	request_digest TEXT NOT NULL, 
	object_id TEXT NOT NULL, 
	CONSTRAINT pk_idempotency_keys PRIMARY KEY (tenant_id, caller, key_hash), 
	CONSTRAINT fk_idempotency_keys_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id)
);
CREATE TABLE leaked_rows (
	version_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	other_position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	CONSTRAINT pk_leaked_rows PRIMARY KEY (version_id, position), 
	CONSTRAINT fk_leaked_rows_version_id FOREIGN KEY(version_id) REFERENCES dataset_versions (id)
);
CREATE TABLE links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	url TEXT NOT NULL, 
	encrypted_secret TEXT NOT NULL, 
	busy_until DATETIME NOT NULL, 
	CONSTRAINT fk_links_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_links_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_links_public_id UNIQUE (public_id)
);
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	link_id INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	body TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	next_attempt_at DATETIME, 
	last_error TEXT, 
	CONSTRAINT fk_messages_link_id FOREIGN KEY(link_id) REFERENCES links (id) ON DELETE CASCADE, 
	CONSTRAINT fk_messages_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_messages_public_id UNIQUE (public_id)
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('67b2a85f60dc86f36bc0',1,'work','null',NULL,NULL,1799340989954,1799340990088,'portable_json','gatebook',1799340990000);
INSERT INTO "operation_outputs" VALUES('b163904ee98f24a40c39',1,'work','null',NULL,NULL,1799340990175,1799340990206,'portable_json','gatebook',1799340990000);
INSERT INTO "operation_outputs" VALUES('ab6e0b3d1d164973f624',1,'work','null',NULL,NULL,1799340990496,1799340990524,'portable_json','gatebook',1799340990000);
INSERT INTO "operation_outputs" VALUES('48d249e014d6c9df4b5f',1,'work','null',NULL,NULL,1799340990603,1799340990631,'portable_json','gatebook',1799340990000);
CREATE TABLE output_uploads (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	supplied_by JSON NOT NULL, 
	output_count INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_output_uploads PRIMARY KEY (id), 
	CONSTRAINT fk_output_uploads_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id)
);
INSERT INTO "output_uploads" VALUES(1,1,'{"id":"cda7da4662cd0692c53d","name":"developer"}',8,'2027-01-07 16:56:29.856107');
INSERT INTO "output_uploads" VALUES(2,2,'{"id":"cda7da4662cd0692c53d","name":"developer"}',8,'2027-01-07 16:56:30.139776');
INSERT INTO "output_uploads" VALUES(3,3,'{"id":"cda7da4662cd0692c53d","name":"developer"}',8,'2027-01-07 16:56:30.310472');
INSERT INTO "output_uploads" VALUES(4,4,'{"id":"cda7da4662cd0692c53d","name":"developer"}',8,'2027-01-07 16:56:30.454936');
INSERT INTO "output_uploads" VALUES(5,4,'{"id":"cda7da4662cd0692c53d","name":"developer"}',8,'2027-01-07 16:56:30.546733');
CREATE TABLE pins (
	tenant_id INTEGER NOT NULL, 
	sort TEXT NOT NULL, 
	ref TEXT NOT NULL, 
	version_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	CONSTRAINT pk_pins PRIMARY KEY (tenant_id, sort, ref, version_id, number), 
	CONSTRAINT fk_pins_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_pins_version_id FOREIGN KEY(version_id) REFERENCES suite_versions (id)
);
INSERT INTO "pins" VALUES(1,'scorers','exact_match',2,1);
INSERT INTO "pins" VALUES(1,'datasets','data-407b3acf',2,1);
INSERT INTO "pins" VALUES(1,'scorers','exact_match',3,1);
INSERT INTO "pins" VALUES(1,'datasets','riddles',3,1);
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	name_key TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT fk_projects_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_projects_public_id UNIQUE (public_id), 
	CONSTRAINT uq_projects_tenant_id_name_key UNIQUE (tenant_id, name_key)
);
INSERT INTO "projects" VALUES(1,'85e401026996b9b79e14',1,'2027-01-07 16:56:26.868867','default','default');
CREATE TABLE promotions (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	target TEXT NOT NULL, 
	family TEXT NOT NULL, 
	dry_run BOOLEAN NOT NULL, 
	"rollback" BOOLEAN NOT NULL, 
	reason TEXT NOT NULL, 
	status TEXT NOT NULL, 
	run_ids JSON NOT NULL, 
	created_by JSON NOT NULL, 
	decided_at DATETIME, 
	gate JSON, 
	CONSTRAINT pk_promotions PRIMARY KEY (id), 
	CONSTRAINT fk_promotions_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_promotions_public_id UNIQUE (public_id)
);
INSERT INTO "promotions" VALUES(1,'83c6bff41fc88b04eb36',1,'2027-01-07 16:56:29.919279','agent:shop-helper@first','agent:shop-helper',0,0,'','promoted','["67b2a85f60dc86f36bc0"]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.112117','{"target":"agent:shop-helper@first","decision":"allowed","allowed":true,"reason":"Passed agent:shop-helper.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"passed","reason":"correct has a pass rate of 87.5% and needs at least 50%. There is no baseline yet, so the thresholds alone decided.","fix":null,"version":1,"run_id":"67b2a85f60dc86f36bc0","report_id":"46d1aaf745ea0b54a5ef","attempts":1}],"override":null}');
INSERT INTO "promotions" VALUES(2,'37966bb3d432e3ed1e22',1,'2027-01-07 16:56:30.154254','agent:shop-helper@best','agent:shop-helper',0,0,'','promoted','["b163904ee98f24a40c39"]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.290986','{"target":"agent:shop-helper@best","decision":"allowed","allowed":true,"reason":"Passed agent:shop-helper.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"passed","reason":"No worse than first by more than 40 points.","fix":null,"version":1,"run_id":"b163904ee98f24a40c39","report_id":"8df5def4f8ead1f45e53","attempts":1}],"override":null}');
INSERT INTO "promotions" VALUES(3,'a581c883c4b61b9f0d07',1,'2027-01-07 16:56:30.343283','agent:shop-helper@hotfix','agent:shop-helper',0,0,'','promoted','[]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.350033','{"target":"agent:shop-helper@hotfix","decision":"overridden","allowed":true,"reason":"officer approved an override until 2027-01-08 16:56 UTC.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"missing","reason":"Its active version, 1, has no gating run on this target version.","fix":"Run the suite on this version, or promote it.","version":1,"run_id":null,"report_id":null,"attempts":0}],"override":{"action_id":"27ec370210b98f6e7bd8","reason":"A hotfix.","requested_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"approved_by":{"id":"8e81109e5a02580d7797","name":"officer"},"expires_at":"2027-01-08T16:56:30.332452Z"}}');
INSERT INTO "promotions" VALUES(4,'a2682905cceb8ba07c50',1,'2027-01-07 16:56:30.363847','agent:shop-helper@best','agent:shop-helper',0,1,'It was worse.','promoted','[]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.374199','{"target":"agent:shop-helper@best","decision":"allowed","allowed":true,"reason":"Passed agent:shop-helper.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"passed","reason":"No worse than first by more than 40 points.","fix":null,"version":1,"run_id":"b163904ee98f24a40c39","report_id":"8df5def4f8ead1f45e53","attempts":1}],"override":null}');
INSERT INTO "promotions" VALUES(5,'af906c1cc580dddece32',1,'2027-01-07 16:56:30.387284','agent:shop-helper@first','agent:shop-helper',0,1,'It was worse.','promoted','[]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.395246','{"target":"agent:shop-helper@first","decision":"allowed","allowed":true,"reason":"Passed agent:shop-helper.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"passed","reason":"correct has a pass rate of 87.5% and needs at least 50%. There is no baseline yet, so the thresholds alone decided.","fix":null,"version":1,"run_id":"67b2a85f60dc86f36bc0","report_id":"46d1aaf745ea0b54a5ef","attempts":1}],"override":null}');
INSERT INTO "promotions" VALUES(6,'860777975d3e5e7015df',1,'2027-01-07 16:56:30.433305','agent:shop-helper@hotfix','agent:shop-helper',0,0,'','promoted','[]','{"id":"cda7da4662cd0692c53d","name":"developer"}','2027-01-07 16:56:30.439404','{"target":"agent:shop-helper@hotfix","decision":"overridden","allowed":true,"reason":"officer approved an override until 2027-01-08 16:56 UTC.","suites":[{"suite_id":"19b14b519ebfcea2d582","name":"agent:shop-helper","blocking":true,"counts":true,"state":"missing","reason":"Its active version, 1, has no gating run on this target version.","fix":"Run the suite on this version, or promote it.","version":1,"run_id":null,"report_id":null,"attempts":0}],"override":{"action_id":"9e687312d420347e9fcc","reason":"A hotfix.","requested_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"approved_by":{"id":"8e81109e5a02580d7797","name":"officer"},"expires_at":"2027-01-08T16:56:30.423987Z"}}');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('53DE3C9F80CB951E25E13957C029E0EE','jobs',NULL,32,NULL,NULL,1,1,0.05,1799340984000,1799340984844,'gatebook',NULL,24,NULL,NULL);
CREATE TABLE received_messages (
	link_id INTEGER NOT NULL, 
	id_hash TEXT NOT NULL, 
	received_at DATETIME NOT NULL, 
	CONSTRAINT pk_received_messages PRIMARY KEY (link_id, id_hash), 
	CONSTRAINT fk_received_messages_link_id FOREIGN KEY(link_id) REFERENCES links (id) ON DELETE CASCADE
);
CREATE TABLE recorded_outputs (
	target_id INTEGER NOT NULL, 
	input_digest BLOB NOT NULL, 
	upload_id INTEGER NOT NULL, 
	repeat INTEGER NOT NULL, 
	answer TEXT NOT NULL, 
	CONSTRAINT pk_recorded_outputs PRIMARY KEY (target_id, input_digest, upload_id, repeat), 
	CONSTRAINT fk_recorded_outputs_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id), 
	CONSTRAINT fk_recorded_outputs_upload_id FOREIGN KEY(upload_id) REFERENCES output_uploads (id)
);
INSERT INTO "recorded_outputs" VALUES(1,X'9059C2B6F163915A766B0C80929C2C1EC55BCEF518EB4FFF52F32EABED411BD9',1,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(1,X'BA74A173D85ED2E933621D00D49DED19BCBD082E03CDB2C111630D72BADF82F5',1,1,'{"text":"1"}');
INSERT INTO "recorded_outputs" VALUES(1,X'BB935DFE5FC3ECB44E963F5E2B6D6A7F3A281908FE0AF5AED42F1909F0AE64CA',1,1,'{"text":"2"}');
INSERT INTO "recorded_outputs" VALUES(1,X'0E25694D8498A943D5443AF07F736A5B5BA756E7D1389A574266B52070820CB2',1,1,'{"text":"3"}');
INSERT INTO "recorded_outputs" VALUES(1,X'2A20FAB6C7D1602CE14488FE7A73678063BA9A40668995D23CE655B54596A5B3',1,1,'{"text":"4"}');
INSERT INTO "recorded_outputs" VALUES(1,X'EB8A1DB53C6E9C69CB8B675BE13E99BA29DC642BADE55B127A3DD3B915BBC447',1,1,'{"text":"5"}');
INSERT INTO "recorded_outputs" VALUES(1,X'6168F3DF224DFA8EA329129903F63A940FF6F08A76B570D3127777FF103053C2',1,1,'{"text":"6"}');
INSERT INTO "recorded_outputs" VALUES(1,X'C66F4CF41DE1D16DA00C0B8469EEC2F7752E9FA244107E975FEED467C1422438',1,1,'{"text":"7"}');
INSERT INTO "recorded_outputs" VALUES(2,X'9059C2B6F163915A766B0C80929C2C1EC55BCEF518EB4FFF52F32EABED411BD9',2,1,'{"text":"0"}');
INSERT INTO "recorded_outputs" VALUES(2,X'BA74A173D85ED2E933621D00D49DED19BCBD082E03CDB2C111630D72BADF82F5',2,1,'{"text":"1"}');
INSERT INTO "recorded_outputs" VALUES(2,X'BB935DFE5FC3ECB44E963F5E2B6D6A7F3A281908FE0AF5AED42F1909F0AE64CA',2,1,'{"text":"2"}');
INSERT INTO "recorded_outputs" VALUES(2,X'0E25694D8498A943D5443AF07F736A5B5BA756E7D1389A574266B52070820CB2',2,1,'{"text":"3"}');
INSERT INTO "recorded_outputs" VALUES(2,X'2A20FAB6C7D1602CE14488FE7A73678063BA9A40668995D23CE655B54596A5B3',2,1,'{"text":"4"}');
INSERT INTO "recorded_outputs" VALUES(2,X'EB8A1DB53C6E9C69CB8B675BE13E99BA29DC642BADE55B127A3DD3B915BBC447',2,1,'{"text":"5"}');
INSERT INTO "recorded_outputs" VALUES(2,X'6168F3DF224DFA8EA329129903F63A940FF6F08A76B570D3127777FF103053C2',2,1,'{"text":"6"}');
INSERT INTO "recorded_outputs" VALUES(2,X'C66F4CF41DE1D16DA00C0B8469EEC2F7752E9FA244107E975FEED467C1422438',2,1,'{"text":"7"}');
INSERT INTO "recorded_outputs" VALUES(3,X'9059C2B6F163915A766B0C80929C2C1EC55BCEF518EB4FFF52F32EABED411BD9',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'BA74A173D85ED2E933621D00D49DED19BCBD082E03CDB2C111630D72BADF82F5',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'BB935DFE5FC3ECB44E963F5E2B6D6A7F3A281908FE0AF5AED42F1909F0AE64CA',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'0E25694D8498A943D5443AF07F736A5B5BA756E7D1389A574266B52070820CB2',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'2A20FAB6C7D1602CE14488FE7A73678063BA9A40668995D23CE655B54596A5B3',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'EB8A1DB53C6E9C69CB8B675BE13E99BA29DC642BADE55B127A3DD3B915BBC447',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'6168F3DF224DFA8EA329129903F63A940FF6F08A76B570D3127777FF103053C2',3,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(3,X'C66F4CF41DE1D16DA00C0B8469EEC2F7752E9FA244107E975FEED467C1422438',3,1,'{"text":"7"}');
INSERT INTO "recorded_outputs" VALUES(4,X'9059C2B6F163915A766B0C80929C2C1EC55BCEF518EB4FFF52F32EABED411BD9',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'BA74A173D85ED2E933621D00D49DED19BCBD082E03CDB2C111630D72BADF82F5',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'BB935DFE5FC3ECB44E963F5E2B6D6A7F3A281908FE0AF5AED42F1909F0AE64CA',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'0E25694D8498A943D5443AF07F736A5B5BA756E7D1389A574266B52070820CB2',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'2A20FAB6C7D1602CE14488FE7A73678063BA9A40668995D23CE655B54596A5B3',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'EB8A1DB53C6E9C69CB8B675BE13E99BA29DC642BADE55B127A3DD3B915BBC447',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'6168F3DF224DFA8EA329129903F63A940FF6F08A76B570D3127777FF103053C2',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'C66F4CF41DE1D16DA00C0B8469EEC2F7752E9FA244107E975FEED467C1422438',4,1,'{"text":"no"}');
INSERT INTO "recorded_outputs" VALUES(4,X'9059C2B6F163915A766B0C80929C2C1EC55BCEF518EB4FFF52F32EABED411BD9',5,1,'{"text":"0"}');
INSERT INTO "recorded_outputs" VALUES(4,X'BA74A173D85ED2E933621D00D49DED19BCBD082E03CDB2C111630D72BADF82F5',5,1,'{"text":"1"}');
INSERT INTO "recorded_outputs" VALUES(4,X'BB935DFE5FC3ECB44E963F5E2B6D6A7F3A281908FE0AF5AED42F1909F0AE64CA',5,1,'{"text":"2"}');
INSERT INTO "recorded_outputs" VALUES(4,X'0E25694D8498A943D5443AF07F736A5B5BA756E7D1389A574266B52070820CB2',5,1,'{"text":"3"}');
INSERT INTO "recorded_outputs" VALUES(4,X'2A20FAB6C7D1602CE14488FE7A73678063BA9A40668995D23CE655B54596A5B3',5,1,'{"text":"4"}');
INSERT INTO "recorded_outputs" VALUES(4,X'EB8A1DB53C6E9C69CB8B675BE13E99BA29DC642BADE55B127A3DD3B915BBC447',5,1,'{"text":"5"}');
INSERT INTO "recorded_outputs" VALUES(4,X'6168F3DF224DFA8EA329129903F63A940FF6F08A76B570D3127777FF103053C2',5,1,'{"text":"6"}');
INSERT INTO "recorded_outputs" VALUES(4,X'C66F4CF41DE1D16DA00C0B8469EEC2F7752E9FA244107E975FEED467C1422438',5,1,'{"text":"7"}');
CREATE TABLE reports (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	run_id INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	superseded_at DATETIME, 
	content JSON NOT NULL, 
	CONSTRAINT pk_reports PRIMARY KEY (id), 
	CONSTRAINT fk_reports_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_reports_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_reports_public_id UNIQUE (public_id), 
	CONSTRAINT uq_reports_run_id UNIQUE (run_id)
);
INSERT INTO "reports" VALUES(1,'46d1aaf745ea0b54a5ef',1,'2027-01-07 16:56:30.078817',1,'2037-01-04 16:56:29.906210',NULL,'{"run_id":"67b2a85f60dc86f36bc0","verdict":"passed","reason":"correct has a pass rate of 87.5% and needs at least 50%. There is no baseline yet, so the thresholds alone decided.","gating":true,"mode":"release_gate","seed":"41246f7787fa948e","attempt":1,"method":{"rule":"absolute","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":8,"examples":8,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"8d38404bb0a240322dba","by":{"id":"8e81109e5a02580d7797","name":"officer"},"at":"2027-01-07T16:56:29.814024Z"},"suite":{"id":"19b14b519ebfcea2d582","name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47"},"target":{"name":"agent:shop-helper@first","kind":"recorded","digest":"sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"baseline":null,"checks":[{"check_key":"correct","scorer":"exact_match@1","available":8,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 87.5% and needs at least 50%.","evidence":"met","aggregation":"pass_rate","value":0.875,"interval":[0.5888566256699876,0.9716006762621897],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.5,"range":[0.0,1.0],"unit":"%","expected":8,"scored":8,"errored":0,"better":null,"worse":null,"comparison":null,"slices":[]}],"started_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"started_at":"2027-01-07T16:56:29.906210Z","finished_at":"2027-01-07T16:56:30.057619Z","expires_at":"2037-01-04T16:56:29.906210Z"}');
INSERT INTO "reports" VALUES(2,'8df5def4f8ead1f45e53',1,'2027-01-07 16:56:30.204433',2,'2037-01-04 16:56:30.150768',NULL,'{"run_id":"b163904ee98f24a40c39","verdict":"passed","reason":"No worse than first by more than 40 points.","gating":true,"mode":"release_gate","seed":"cc09c1ee7b88c914","attempt":1,"method":{"rule":"non_inferiority","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":8,"examples":8,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"8d38404bb0a240322dba","by":{"id":"8e81109e5a02580d7797","name":"officer"},"at":"2027-01-07T16:56:29.814024Z"},"suite":{"id":"19b14b519ebfcea2d582","name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47"},"target":{"name":"agent:shop-helper@best","kind":"recorded","digest":"sha256:aeaed29daf86f82ee9ffe5f6577c9180e22ad40570f2746f652ccf8d54bfd6be","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"baseline":{"name":"agent:shop-helper@first","kind":"recorded","digest":"sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"checks":[{"check_key":"correct","scorer":"exact_match@1","available":8,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 100% and is no worse than first by more than 40 points.","evidence":"met","aggregation":"pass_rate","value":1.0,"interval":[0.7472764025762365,1.0],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.5,"range":[0.0,1.0],"unit":"%","expected":8,"scored":8,"errored":0,"better":1,"worse":0,"comparison":{"baseline_value":0.875,"difference":0.125,"interval":[-0.25010579066771044,0.4706794086011345],"margin":0.4,"wins":1,"losses":0,"p":0.008398079999999995,"adjusted_p":0.008398079999999995},"slices":[]}],"started_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"started_at":"2027-01-07T16:56:30.150768Z","finished_at":"2027-01-07T16:56:30.200786Z","expires_at":"2037-01-04T16:56:30.150768Z"}');
INSERT INTO "reports" VALUES(3,'eb56c541c7b148f9d4e5',1,'2027-01-07 16:56:30.522135',3,'2037-01-04 16:56:30.461048',NULL,'{"run_id":"ab6e0b3d1d164973f624","verdict":"failed","reason":"correct has a pass rate of 0% but needs at least 50%.","gating":true,"mode":"offline","seed":"b60dc228649832d9","attempt":1,"method":{"rule":"non_inferiority","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":8,"examples":8,"stopped_by":"missed","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"8d38404bb0a240322dba","by":{"id":"8e81109e5a02580d7797","name":"officer"},"at":"2027-01-07T16:56:29.814024Z"},"suite":{"id":"19b14b519ebfcea2d582","name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47"},"target":{"name":"agent:shop-helper@rerun","kind":"recorded","digest":"sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"baseline":{"name":"agent:shop-helper@hotfix","kind":"recorded","digest":"sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"checks":[{"check_key":"correct","scorer":"exact_match@1","available":8,"decided_by_slice":null,"required":true,"verdict":"fail","reason":"Has a pass rate of 0% but needs at least 50%.","evidence":"open","aggregation":"pass_rate","value":0.0,"interval":[0.0,0.2527235974237634],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.5,"range":[0.0,1.0],"unit":"%","expected":8,"scored":8,"errored":0,"better":0,"worse":1,"comparison":{"baseline_value":0.125,"difference":-0.125,"interval":[-0.4706794086011345,0.25010579066771044],"margin":0.4,"wins":0,"losses":1,"p":0.10637567999999994,"adjusted_p":0.10637567999999994},"slices":[]}],"started_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"started_at":"2027-01-07T16:56:30.461048Z","finished_at":"2027-01-07T16:56:30.518172Z","expires_at":"2037-01-04T16:56:30.461048Z"}');
INSERT INTO "reports" VALUES(4,'3f6ea926e58d45ce9e9a',1,'2027-01-07 16:56:30.629011',4,'2037-01-04 16:56:30.555569',NULL,'{"run_id":"48d249e014d6c9df4b5f","verdict":"passed","reason":"No worse than hotfix by more than 40 points.","gating":true,"mode":"offline","seed":"65ce6a718fe6528d","attempt":2,"method":{"rule":"non_inferiority","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":8,"examples":8,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"8d38404bb0a240322dba","by":{"id":"8e81109e5a02580d7797","name":"officer"},"at":"2027-01-07T16:56:29.814024Z"},"suite":{"id":"19b14b519ebfcea2d582","name":"agent:shop-helper","version":1,"digest":"sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47"},"target":{"name":"agent:shop-helper@rerun","kind":"recorded","digest":"sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"baseline":{"name":"agent:shop-helper@hotfix","kind":"recorded","digest":"sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540","supplied_by":[{"id":"cda7da4662cd0692c53d","name":"developer"}],"commit":null},"checks":[{"check_key":"correct","scorer":"exact_match@1","available":8,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 100% and is no worse than hotfix by more than 40 points.","evidence":"met","aggregation":"pass_rate","value":1.0,"interval":[0.7472764025762365,1.0],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.5,"range":[0.0,1.0],"unit":"%","expected":8,"scored":8,"errored":0,"better":7,"worse":0,"comparison":{"baseline_value":0.125,"difference":0.875,"interval":[0.26123507748141583,0.9936088490444197],"margin":0.4,"wins":7,"losses":0,"p":0.00013121999999999995,"adjusted_p":0.00013121999999999995},"slices":[]}],"started_by":{"id":"cda7da4662cd0692c53d","name":"developer"},"started_at":"2027-01-07T16:56:30.555569Z","finished_at":"2027-01-07T16:56:30.624938Z","expires_at":"2037-01-04T16:56:30.555569Z"}');
CREATE TABLE results (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	repeat INTEGER NOT NULL, 
	example_id INTEGER NOT NULL, 
	answer_run_id INTEGER, 
	error TEXT, 
	scores TEXT NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (run_id, target_id, position, repeat), 
	CONSTRAINT fk_results_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "results" VALUES(1,1,0,1,1,1,NULL,'[[[0],false,0.0,"Expected “0” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(1,1,1,1,2,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,2,1,3,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,3,1,4,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,4,1,5,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,5,1,6,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,6,1,7,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(1,1,7,1,8,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,0,1,1,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,1,1,2,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,2,1,3,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,3,1,4,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,4,1,5,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,5,1,6,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,6,1,7,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,2,7,1,8,2,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,0,1,1,1,NULL,'[[[0],false,0.0,"Expected “0” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(2,1,1,1,2,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,2,1,3,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,3,1,4,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,4,1,5,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,5,1,6,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,6,1,7,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(2,1,7,1,8,1,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(3,4,0,1,1,3,NULL,'[[[0],false,0.0,"Expected “0” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,1,1,2,3,NULL,'[[[0],false,0.0,"Expected “1” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,2,1,3,3,NULL,'[[[0],false,0.0,"Expected “2” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,3,1,4,3,NULL,'[[[0],false,0.0,"Expected “3” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,4,1,5,3,NULL,'[[[0],false,0.0,"Expected “4” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,5,1,6,3,NULL,'[[[0],false,0.0,"Expected “5” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,6,1,7,3,NULL,'[[[0],false,0.0,"Expected “6” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,4,7,1,8,3,NULL,'[[[0],false,0.0,"Expected “7” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,0,1,1,3,NULL,'[[[0],false,0.0,"Expected “0” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,1,1,2,3,NULL,'[[[0],false,0.0,"Expected “1” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,2,1,3,3,NULL,'[[[0],false,0.0,"Expected “2” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,3,1,4,3,NULL,'[[[0],false,0.0,"Expected “3” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,4,1,5,3,NULL,'[[[0],false,0.0,"Expected “4” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,5,1,6,3,NULL,'[[[0],false,0.0,"Expected “5” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,6,1,7,3,NULL,'[[[0],false,0.0,"Expected “6” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(3,3,7,1,8,3,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,0,1,1,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,1,1,2,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,2,1,3,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,3,1,4,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,4,1,5,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,5,1,6,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,6,1,7,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,4,7,1,8,4,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO "results" VALUES(4,3,0,1,1,3,NULL,'[[[0],false,0.0,"Expected “0” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,1,1,2,3,NULL,'[[[0],false,0.0,"Expected “1” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,2,1,3,3,NULL,'[[[0],false,0.0,"Expected “2” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,3,1,4,3,NULL,'[[[0],false,0.0,"Expected “3” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,4,1,5,3,NULL,'[[[0],false,0.0,"Expected “4” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,5,1,6,3,NULL,'[[[0],false,0.0,"Expected “5” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,6,1,7,3,NULL,'[[[0],false,0.0,"Expected “6” but got “no”.",null,null]]');
INSERT INTO "results" VALUES(4,3,7,1,8,3,NULL,'[[[0],true,1.0,"Equals the expected answer.",null,null]]');
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	suite_id INTEGER NOT NULL, 
	version_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	target_digest TEXT NOT NULL, 
	baseline_id INTEGER, 
	baseline_digest TEXT, 
	kind TEXT NOT NULL, 
	origin_id INTEGER, 
	previous_id INTEGER, 
	mode TEXT NOT NULL, 
	window_start DATETIME, 
	window_end DATETIME, 
	seed TEXT NOT NULL, 
	budget_tokens INTEGER, 
	created_by JSON NOT NULL, 
	activation INTEGER, 
	gating BOOLEAN NOT NULL, 
	started_at DATETIME NOT NULL, 
	deadline DATETIME NOT NULL, 
	status TEXT NOT NULL, 
	plain_reason TEXT NOT NULL, 
	said TEXT NOT NULL, 
	finished_at DATETIME, 
	owner INTEGER NOT NULL, 
	done INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	tokens BIGINT NOT NULL, 
	filters JSON, 
	summary JSON, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_baseline_id FOREIGN KEY(baseline_id) REFERENCES target_versions (id), 
	CONSTRAINT fk_runs_origin_id FOREIGN KEY(origin_id) REFERENCES runs (id), 
	CONSTRAINT fk_runs_previous_id FOREIGN KEY(previous_id) REFERENCES runs (id), 
	CONSTRAINT fk_runs_suite_id FOREIGN KEY(suite_id) REFERENCES suites (id), 
	CONSTRAINT fk_runs_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id), 
	CONSTRAINT fk_runs_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_runs_version_id FOREIGN KEY(version_id) REFERENCES suite_versions (id), 
	CONSTRAINT uq_runs_public_id UNIQUE (public_id)
);
INSERT INTO "runs" VALUES(1,'67b2a85f60dc86f36bc0',1,'2027-01-07 16:56:29.908174',1,2,1,'sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90',NULL,NULL,'run',NULL,NULL,'release_gate',NULL,NULL,'41246f7787fa948e',NULL,'{"id":"cda7da4662cd0692c53d","name":"developer"}',1,1,'2027-01-07 16:56:29.906210','2027-01-07 17:56:29.906446','passed','correct has a pass rate of 87.5% and needs at least 50%. There is no baseline yet, so the thresholds alone decided.','','2027-01-07 16:56:30.057619',1,8,8,0,'{"failed":[0,1],"errored":[1,0],"check:correct":[2,8],"failed:correct":[0,1],"errored:correct":[1,0],"cut_off":[1,0],"passed":[3,7],"all":[null,8]}','{"correct":{"value":0.875,"interval":[0.5888566256699876,0.9716006762621897],"threshold":0.5,"unit":"%","verdict":"pass"}}');
INSERT INTO "runs" VALUES(2,'b163904ee98f24a40c39',1,'2027-01-07 16:56:30.151428',1,2,2,'sha256:aeaed29daf86f82ee9ffe5f6577c9180e22ad40570f2746f652ccf8d54bfd6be',1,'sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90','run',NULL,NULL,'release_gate',NULL,NULL,'cc09c1ee7b88c914',NULL,'{"id":"cda7da4662cd0692c53d","name":"developer"}',1,1,'2027-01-07 16:56:30.150768','2027-01-07 17:56:30.150849','passed','No worse than first by more than 40 points.','','2027-01-07 16:56:30.200786',1,16,16,0,'{"failed":[0,0],"errored":[0,0],"check:correct":[1,8],"failed:correct":[0,0],"errored:correct":[0,0],"worse":[0,0],"worse:correct":[0,0],"better":[2,1],"better:correct":[2,1],"cut_off":[0,0],"passed":[1,8],"all":[null,8]}','{"correct":{"value":1.0,"interval":[0.7472764025762365,1.0],"threshold":0.5,"unit":"%","verdict":"pass"}}');
INSERT INTO "runs" VALUES(3,'ab6e0b3d1d164973f624',1,'2027-01-07 16:56:30.461675',1,2,4,'sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34',3,'sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540','run',NULL,NULL,'offline',NULL,NULL,'b60dc228649832d9',NULL,'{"id":"cda7da4662cd0692c53d","name":"developer"}',1,1,'2027-01-07 16:56:30.461048','2027-01-07 17:56:30.461155','failed','correct has a pass rate of 0% but needs at least 50%.','','2027-01-07 16:56:30.518172',1,16,16,0,'{"failed":[0,8],"errored":[1,0],"check:correct":[0,8],"failed:correct":[0,8],"errored:correct":[1,0],"worse":[2,1],"worse:correct":[2,1],"better":[1,0],"better:correct":[1,0],"cut_off":[1,0],"passed":[1,0],"all":[null,8]}','{"correct":{"value":0.0,"interval":[0.0,0.2527235974237634],"threshold":0.5,"unit":"%","verdict":"fail"}}');
INSERT INTO "runs" VALUES(4,'48d249e014d6c9df4b5f',1,'2027-01-07 16:56:30.556314',1,2,4,'sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34',3,'sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540','run',NULL,NULL,'offline',NULL,NULL,'65ce6a718fe6528d',NULL,'{"id":"cda7da4662cd0692c53d","name":"developer"}',1,1,'2027-01-07 16:56:30.555569','2027-01-07 17:56:30.555679','passed','No worse than hotfix by more than 40 points.','','2027-01-07 16:56:30.624938',1,16,16,0,'{"failed":[0,0],"errored":[0,0],"check:correct":[1,8],"failed:correct":[0,0],"errored:correct":[0,0],"worse":[0,0],"worse:correct":[0,0],"better":[2,7],"better:correct":[2,7],"cut_off":[0,0],"passed":[1,8],"all":[null,8]}','{"correct":{"value":1.0,"interval":[0.7472764025762365,1.0],"threshold":0.5,"unit":"%","verdict":"pass"}}');
CREATE TABLE samples (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	target_id INTEGER NOT NULL, 
	example_id INTEGER NOT NULL, 
	answer TEXT, 
	CONSTRAINT pk_samples PRIMARY KEY (id), 
	CONSTRAINT fk_samples_example_id FOREIGN KEY(example_id) REFERENCES examples (id), 
	CONSTRAINT fk_samples_target_id FOREIGN KEY(target_id) REFERENCES target_versions (id), 
	CONSTRAINT fk_samples_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_samples_example_id UNIQUE (example_id), 
	CONSTRAINT uq_samples_public_id UNIQUE (public_id)
);
CREATE TABLE scorer_versions (
	id INTEGER NOT NULL, 
	scorer_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	config JSON NOT NULL, 
	digest TEXT NOT NULL, 
	author JSON, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_scorer_versions PRIMARY KEY (id), 
	CONSTRAINT fk_scorer_versions_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (id), 
	CONSTRAINT uq_scorer_versions_scorer_id_number UNIQUE (scorer_id, number)
);
INSERT INTO "scorer_versions" VALUES(1,1,1,'exact_match',1,'{"ignore_case":false}','sha256:e7b4056695315b0fdb077c7b86115a4209325560eff82c27a392484b9f99e5a0',NULL,'2027-01-07 16:56:26.879023');
INSERT INTO "scorer_versions" VALUES(2,2,1,'contains',1,'{"case_sensitive":false,"whole_words":false}','sha256:22a06767a49ead7ea2b037c4b551328c1b192dcfc5c5ac20e9a702d3366f345c',NULL,'2027-01-07 16:56:26.882255');
INSERT INTO "scorer_versions" VALUES(3,3,1,'not_contains',1,'{"case_sensitive":false}','sha256:95d2059c676b3fdd97c6e11888cf09a65b9bb497f64e1496ba3a2b48c03357cf',NULL,'2027-01-07 16:56:26.884822');
INSERT INTO "scorer_versions" VALUES(4,4,1,'json_valid',1,'{}','sha256:bf344169931e6aabef7b60088061a6bb18baed8e531ab120a8ba1fd5d38b1288',NULL,'2027-01-07 16:56:26.888020');
INSERT INTO "scorer_versions" VALUES(5,5,1,'faithfulness',1,'{"pass_at":0.7}','sha256:26fc287c5574b46a522bdd4ac7387199f4aecf109bd8fccd98786dbf8d44fede',NULL,'2027-01-07 16:56:26.890415');
INSERT INTO "scorer_versions" VALUES(6,6,1,'latency',1,'{"pass_at":5000}','sha256:fbc6e608fafbee5a5499a448a4017a1d801793e5826af76f44263d25dc0b1a1c',NULL,'2027-01-07 16:56:26.892542');
INSERT INTO "scorer_versions" VALUES(7,7,1,'refusal',1,'{}','sha256:aa05bbd78ad7d5329350e3bbce50474e63ddb1de37a2ae6f64e83de59f582a3f',NULL,'2027-01-07 16:56:26.894798');
CREATE TABLE scorers (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	ref TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	built_in BOOLEAN NOT NULL, 
	active_version INTEGER, 
	CONSTRAINT pk_scorers PRIMARY KEY (id), 
	CONSTRAINT fk_scorers_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_scorers_public_id UNIQUE (public_id), 
	CONSTRAINT uq_scorers_tenant_id_ref UNIQUE (tenant_id, ref)
);
INSERT INTO "scorers" VALUES(1,'f4e605883b79d338e50e',1,'2027-01-07 16:56:26.876239','exact_match','exact_match',1,1);
INSERT INTO "scorers" VALUES(2,'7316b6e31f9e333ca991',1,'2027-01-07 16:56:26.881326','contains','contains',1,1);
INSERT INTO "scorers" VALUES(3,'19cdba2ef8cd826c575b',1,'2027-01-07 16:56:26.884002','not_contains','not_contains',1,1);
INSERT INTO "scorers" VALUES(4,'4a096672d54327ad019b',1,'2027-01-07 16:56:26.887196','json_valid','json_valid',1,1);
INSERT INTO "scorers" VALUES(5,'d6e1983dcccd0dce3faa',1,'2027-01-07 16:56:26.889595','faithfulness','faithfulness',1,1);
INSERT INTO "scorers" VALUES(6,'356c7d20fa8559f8cce2',1,'2027-01-07 16:56:26.891809','latency','latency',1,1);
INSERT INTO "scorers" VALUES(7,'b4d2b97c58bd8ea65c77',1,'2027-01-07 16:56:26.894033','refusal','refusal',1,1);
CREATE TABLE sessions (
	token_hash TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_sessions PRIMARY KEY (token_hash), 
	CONSTRAINT fk_sessions_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "sessions" VALUES('c7049a033b857f5c3c3493391e32d42c2d304846732f6c6bced2d5d80061cfb1',1,'2027-01-08 04:56:27.350257');
INSERT INTO "sessions" VALUES('73354a0e572335451b4e7c1ef37b093a31f8217fd2fd8849db0a04cf606c5123',2,'2027-01-08 04:56:29.762183');
CREATE TABLE sign_in_links (
	token_hash TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	reusable BOOLEAN NOT NULL, 
	CONSTRAINT pk_sign_in_links PRIMARY KEY (token_hash), 
	CONSTRAINT fk_sign_in_links_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE TABLE signing_keys (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	public_key TEXT NOT NULL, 
	encrypted_private_key TEXT NOT NULL, 
	CONSTRAINT pk_signing_keys PRIMARY KEY (id), 
	CONSTRAINT fk_signing_keys_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_signing_keys_public_id UNIQUE (public_id), 
	CONSTRAINT uq_signing_keys_tenant_id UNIQUE (tenant_id)
);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE suite_versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	suite_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	digest TEXT, 
	etag TEXT NOT NULL, 
	authors JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	blocking BOOLEAN NOT NULL, 
	comparative BOOLEAN NOT NULL, 
	case_count INTEGER NOT NULL, 
	example_count INTEGER NOT NULL, 
	pins JSON, 
	content JSON NOT NULL, 
	CONSTRAINT fk_suite_versions_suite_id FOREIGN KEY(suite_id) REFERENCES suites (id), 
	CONSTRAINT uq_suite_versions_suite_id_number UNIQUE (suite_id, number)
);
INSERT INTO "suite_versions" VALUES(2,1,1,'active','sha256:3e2981188817f68811d1a951b7ea04cbca7a7e3dcebf1ed219b6202a0f149a47','0a592029338c13e309d0','[{"id":"cda7da4662cd0692c53d","name":"developer"}]','2027-01-07 16:56:27.458310',1,1,8,8,'{"scorers":{"exact_match@1":{"ref":"exact_match","version":1,"digest":"sha256:e7b4056695315b0fdb077c7b86115a4209325560eff82c27a392484b9f99e5a0","kind":"exact_match","direction":"higher"}},"datasets":{"data-407b3acf@1":{"ref":"data-407b3acf","version":1,"digest":"sha256:5c106296bee8c36493db1a3b8c6ebc8f63ff6bbf81e06c808dfe0b10d9104970"}}}','{"checks":[{"required":true,"aggregation":"pass_rate","comparator":"gte","threshold":0.5,"min_samples":1,"check_key":"correct","scorer_ref":"exact_match","scorer_version":1,"dataset_ref":"data-407b3acf","dataset_version":1,"split":null,"slice_ref":null,"min_coverage":1.0,"case_limit":2000,"margin":null,"slices":[]}],"decision":{"rule":"non_inferiority","margin":0.4,"alpha":0.05,"correction":"none","sequential_plan":"none","looks":null},"modes":["offline","release_gate"],"blocking":true,"validity_hours":87600,"repeat_count":1,"timeout_ms":3600000,"budget_tokens":null,"simulated_user":null}');
INSERT INTO "suite_versions" VALUES(3,1,2,'review','sha256:0909b5cff54b1bdd5df5566ee1fb3b6fe92a67df9d9f016cdfbe39e39a832d84','8677b48f61c99e9e83ca','[{"id":"cda7da4662cd0692c53d","name":"developer"}]','2027-01-07 16:56:30.712860',1,0,1,1,'{"scorers":{"exact_match@1":{"ref":"exact_match","version":1,"digest":"sha256:e7b4056695315b0fdb077c7b86115a4209325560eff82c27a392484b9f99e5a0","kind":"exact_match","direction":"higher"}},"datasets":{"riddles@1":{"ref":"riddles","version":1,"digest":"sha256:3a9934a73ac6257d94d26e37d001cd032e06fd959325e817dc33cb9dbe99895e"}}}','{"checks":[{"required":true,"aggregation":"pass_rate","comparator":"gte","threshold":0.05,"min_samples":1,"check_key":"correct","scorer_ref":"exact_match","scorer_version":1,"dataset_ref":"riddles","dataset_version":1,"split":"holdout","slice_ref":null,"min_coverage":1.0,"case_limit":2000,"margin":null,"slices":[]}],"decision":{"rule":"absolute","margin":null,"alpha":0.05,"correction":"none","sequential_plan":"none","looks":null},"modes":["offline"],"blocking":true,"validity_hours":168,"repeat_count":1,"timeout_ms":3600000,"budget_tokens":null,"simulated_user":null}');
CREATE TABLE suites (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	name_key TEXT NOT NULL, 
	search_key TEXT NOT NULL, 
	description TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	target_type TEXT NOT NULL, 
	target_ref TEXT NOT NULL, 
	target_version TEXT, 
	archived BOOLEAN NOT NULL, 
	deleted BOOLEAN NOT NULL, 
	active_version INTEGER, 
	activation INTEGER NOT NULL, 
	case_count INTEGER NOT NULL, 
	blocking BOOLEAN NOT NULL, 
	last_run_id TEXT, 
	last_run_status TEXT, 
	CONSTRAINT pk_suites PRIMARY KEY (id), 
	CONSTRAINT fk_suites_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT fk_suites_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_suites_public_id UNIQUE (public_id)
);
INSERT INTO "suites" VALUES(1,'19b14b519ebfcea2d582',1,'2027-01-07 16:56:27.384011',1,'agent:shop-helper','agent:shop-helper','agent:shop-helper
shop-helper','','quality','agent','shop-helper',NULL,0,0,1,1,8,1,'48d249e014d6c9df4b5f','passed');
CREATE TABLE target_versions (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	family TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	connection_id INTEGER, 
	config JSON NOT NULL, 
	digest TEXT NOT NULL, 
	created_by JSON NOT NULL, 
	promotion_rank INTEGER, 
	trusted_runs JSON, 
	trusted_upload INTEGER, 
	"commit" TEXT, 
	answered BOOLEAN NOT NULL, 
	CONSTRAINT pk_target_versions PRIMARY KEY (id), 
	CONSTRAINT fk_target_versions_connection_id FOREIGN KEY(connection_id) REFERENCES connections (id), 
	CONSTRAINT fk_target_versions_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_target_versions_public_id UNIQUE (public_id), 
	CONSTRAINT uq_target_versions_tenant_id_name UNIQUE (tenant_id, name)
);
INSERT INTO "target_versions" VALUES(1,'ce54a6567140dbcf61ac',1,'2027-01-07 16:56:29.841204','agent:shop-helper@first','agent:shop-helper','recorded',NULL,'{}','sha256:2aa1d607c23aef360db383dc63d0d37e707d74b674b01b51096cc4a7ca488e90','{"id":"cda7da4662cd0692c53d","name":"developer"}',2,'[1]',1,NULL,1);
INSERT INTO "target_versions" VALUES(2,'e713ad8d4ef79afa6d34',1,'2027-01-07 16:56:30.134593','agent:shop-helper@best','agent:shop-helper','recorded',NULL,'{}','sha256:aeaed29daf86f82ee9ffe5f6577c9180e22ad40570f2746f652ccf8d54bfd6be','{"id":"cda7da4662cd0692c53d","name":"developer"}',NULL,'[2]',2,NULL,1);
INSERT INTO "target_versions" VALUES(3,'974306fd16bca6f9145e',1,'2027-01-07 16:56:30.305544','agent:shop-helper@hotfix','agent:shop-helper','recorded',NULL,'{}','sha256:12d13b6a2de046bd56976df5fbd5575b33fefec9755046dd682b774f5a567540','{"id":"cda7da4662cd0692c53d","name":"developer"}',3,'[]',3,NULL,1);
INSERT INTO "target_versions" VALUES(4,'6ed8e4e23825529e5afe',1,'2027-01-07 16:56:30.450092','agent:shop-helper@rerun','agent:shop-helper','recorded',NULL,'{}','sha256:8ec5e8a4cdea8675ddcc214ebc331b9589bd29dca8b34b033c9bbb7052876b34','{"id":"cda7da4662cd0692c53d","name":"developer"}',NULL,NULL,NULL,NULL,1);
CREATE TABLE tenants (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	audit_count INTEGER NOT NULL, 
	audit_hash TEXT NOT NULL, 
	CONSTRAINT pk_tenants PRIMARY KEY (id), 
	CONSTRAINT uq_tenants_name UNIQUE (name)
);
INSERT INTO "tenants" VALUES(1,'stored',61,'sha256:4be69e7409997c093d16163fdeac8853b18fef08d21a0dee2b209458fa8c4dca');
CREATE TABLE users (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	email TEXT, 
	issuer TEXT, 
	subject TEXT, 
	roles JSON NOT NULL, 
	invited BOOLEAN NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT fk_users_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_users_issuer_subject_tenant_id UNIQUE (issuer, subject, tenant_id), 
	CONSTRAINT uq_users_public_id UNIQUE (public_id)
);
INSERT INTO "users" VALUES(1,'cda7da4662cd0692c53d',1,'2027-01-07 16:56:26.897371','developer','developer@example.test',NULL,NULL,'["developer"]',1,0);
INSERT INTO "users" VALUES(2,'8e81109e5a02580d7797',1,'2027-01-07 16:56:29.283879','officer','officer@example.test',NULL,NULL,'["ai_governance_officer"]',1,0);
CREATE TABLE workers (
	executor_id TEXT NOT NULL, 
	seen DOUBLE NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (executor_id)
);
INSERT INTO "workers" VALUES('f35fe7acbc0afd927a07',0.0);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('67b2a85f60dc86f36bc0','{"namedArgs":{},"positionalArgs":["run","67b2a85f60dc86f36bc0"]}',1799340989000);
INSERT INTO "workflow_input" VALUES('b163904ee98f24a40c39','{"namedArgs":{},"positionalArgs":["run","b163904ee98f24a40c39"]}',1799340990000);
INSERT INTO "workflow_input" VALUES('ab6e0b3d1d164973f624','{"namedArgs":{},"positionalArgs":["run","ab6e0b3d1d164973f624"]}',1799340990000);
INSERT INTO "workflow_input" VALUES('48d249e014d6c9df4b5f','{"namedArgs":{},"positionalArgs":["run","48d249e014d6c9df4b5f"]}',1799340990000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('67b2a85f60dc86f36bc0','null',NULL,1799340990000);
INSERT INTO "workflow_output" VALUES('b163904ee98f24a40c39','null',NULL,1799340990000);
INSERT INTO "workflow_output" VALUES('ab6e0b3d1d164973f624','null',NULL,1799340990000);
INSERT INTO "workflow_output" VALUES('48d249e014d6c9df4b5f','null',NULL,1799340990000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('67b2a85f60dc86f36bc0','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'f35fe7acbc0afd927a07',1799340989000,1799340990000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1799340989000,NULL,0,'1',NULL,NULL,NULL,'portable_json',NULL,0,0,1799340990000,'null',NULL,NULL,0,'gatebook','930a2172-33ee-4663-8e18-e718f7171ec4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('b163904ee98f24a40c39','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'f35fe7acbc0afd927a07',1799340990000,1799340990000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1799340990000,NULL,0,'1',NULL,NULL,NULL,'portable_json',NULL,0,0,1799340990000,'null',NULL,NULL,0,'gatebook','6dbeaefb-ccff-430b-8954-1cc8f9ded21a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ab6e0b3d1d164973f624','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'f35fe7acbc0afd927a07',1799340990000,1799340990000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1799340990000,NULL,0,'1',NULL,NULL,NULL,'portable_json',NULL,0,0,1799340990000,'null',NULL,NULL,0,'gatebook','9d2a9efa-04e9-4d53-9bde-a38616133a0b',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('48d249e014d6c9df4b5f','SUCCESS','job',NULL,NULL,NULL,NULL,NULL,NULL,'f35fe7acbc0afd927a07',1799340990000,1799340990000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1799340990000,NULL,0,'1',NULL,NULL,NULL,'portable_json',NULL,0,0,1799340990000,'null',NULL,NULL,0,'gatebook','62c281fa-da57-463b-aa4d-9b4dfa5659c2',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_audit_events_tenant_id_object ON audit_events (tenant_id, object);
CREATE INDEX ix_datasets_tenant_id_id ON datasets (tenant_id, id);
CREATE INDEX ix_datasets_tenant_id_ref_key_id ON datasets (tenant_id, ref_key, id);
CREATE INDEX ix_promotions_status ON promotions (status);
CREATE INDEX ix_promotions_tenant_id_family_id ON promotions (tenant_id, family, id);
CREATE INDEX ix_users_email ON users (email);
CREATE INDEX ix_users_tenant_id ON users (tenant_id);
CREATE INDEX ix_api_keys_tenant_id ON api_keys (tenant_id);
CREATE UNIQUE INDEX uq_dataset_versions_one_draft ON dataset_versions (dataset_id) WHERE state = 'draft';
CREATE INDEX ix_links_tenant_id ON links (tenant_id);
CREATE UNIQUE INDEX uq_links_one_workspace ON links (project_id) WHERE kind = 'workspace';
CREATE INDEX ix_suites_of_project ON suites (project_id, tenant_id, archived, name_key, search_key) WHERE NOT deleted;
CREATE INDEX ix_suites_of_tenant ON suites (tenant_id, archived, name_key, search_key) WHERE NOT deleted;
CREATE INDEX ix_suites_tenant_id_target_type_target_ref ON suites (tenant_id, target_type, target_ref);
CREATE UNIQUE INDEX uq_suites_name ON suites (tenant_id, name_key) WHERE NOT deleted;
CREATE INDEX ix_target_versions_tenant_id_family_id ON target_versions (tenant_id, family, id);
CREATE INDEX ix_target_versions_tenant_id_id ON target_versions (tenant_id, id);
CREATE INDEX ix_dataset_rows_example_id ON dataset_rows (example_id);
CREATE INDEX ix_executions_target_id ON executions (target_id);
CREATE INDEX ix_messages_link_id_id ON messages (link_id, id);
CREATE INDEX ix_messages_next_attempt_at ON messages (next_attempt_at);
CREATE INDEX ix_output_uploads_target_id ON output_uploads (target_id);
CREATE INDEX ix_samples_target_id_created_at ON samples (target_id, created_at);
CREATE INDEX ix_samples_tenant_id_id ON samples (tenant_id, id);
CREATE UNIQUE INDEX uq_suite_versions_one_active ON suite_versions (suite_id) WHERE state = 'active';
CREATE UNIQUE INDEX uq_suite_versions_one_draft ON suite_versions (suite_id) WHERE state = 'draft';
CREATE INDEX ix_actions_suite_id ON actions (suite_id);
CREATE INDEX ix_actions_tenant_id_id ON actions (tenant_id, id);
CREATE INDEX ix_actions_tenant_id_status_id ON actions (tenant_id, status, id);
CREATE INDEX ix_actions_tenant_id_target_status ON actions (tenant_id, target, status);
CREATE INDEX ix_actions_tenant_id_version_id ON actions (tenant_id, version_id);
CREATE UNIQUE INDEX uq_actions_one_open ON actions (version_id) WHERE status = 'open';
CREATE INDEX ix_experiments_tenant_id_id ON experiments (tenant_id, id);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_suite_id_id ON runs (suite_id, id);
CREATE INDEX ix_runs_target_id_suite_id ON runs (target_id, suite_id);
CREATE INDEX ix_runs_tenant_id_id ON runs (tenant_id, id);
CREATE INDEX ix_reports_tenant_id_id ON reports (tenant_id, id);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('suite_versions',3);
INSERT INTO "sqlite_sequence" VALUES('dataset_versions',2);
INSERT INTO "sqlite_sequence" VALUES('examples',9);
COMMIT;
