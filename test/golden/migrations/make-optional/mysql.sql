-- 0002_change_item_name.sql
drop index "items_name_id_4bc2a8d0" on "items";

alter table "items" modify column "name" longtext;

create index "items_name_id_4bc2a8d0" on "items" ("name"(100), "id");
