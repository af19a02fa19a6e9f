-- 0002_add_item_note.sql
alter table "items" add column "note" longtext;

create index "items_note_id_db038814" on "items" ("note"(100), "id");
