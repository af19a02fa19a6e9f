-- 0002_change_item_maker.sql
alter table "items" drop foreign key "items_maker_885e0cf0";

alter table "items" add constraint "items_maker_1f8b7cff" foreign key ("maker") references "makers" ("id") on delete cascade;
