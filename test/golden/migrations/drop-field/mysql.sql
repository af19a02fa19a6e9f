-- 0002_drop_item_note.sql
-- allow-drop: item.note
drop index "items_note_daf6d704" on "items";

drop index "items_note_id_db038814" on "items";

alter table "items" drop column "note";
