-- 0002_drop_item_note.sql
-- allow-drop: item.note
drop index "items_note_0b516e0b";

drop index "items_note_id_330385db";

alter table "items" rename column "note" to "_mcpgen_dropped_note";

create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "name" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."name"
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_name_id_dd0b1ce4" on "items" ("name", "id");
