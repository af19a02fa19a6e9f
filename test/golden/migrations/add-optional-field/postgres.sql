-- 0002_add_item_note.sql
alter table "items" add column "note" text collate "C";

create index "items_note_id_330385db" on "items" ("note", "id");
