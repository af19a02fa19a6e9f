-- 0002_change_indexes.sql
alter table "items" drop constraint if exists "items_key_6cc62b97";

alter table "items" add constraint "items_key_b954497e" primary key ("sku", "region");
