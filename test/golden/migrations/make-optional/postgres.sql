-- 0002_change_item_name.sql
alter table "items" alter column "name" drop not null;
