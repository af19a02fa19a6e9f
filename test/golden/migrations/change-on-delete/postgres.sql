-- 0002_change_item_maker.sql
alter table "items" drop constraint if exists "items_maker_5d879b28";

alter table "items" add constraint "items_maker_52252b7e" foreign key ("maker") references "makers" on delete cascade deferrable initially deferred;
