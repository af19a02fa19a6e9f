-- 0002_drop_item_note.sql
-- allow-drop: item.note
drop index "items_note_0b516e0b";

drop index "items_note_id_330385db";

alter table "items" drop column "note";
