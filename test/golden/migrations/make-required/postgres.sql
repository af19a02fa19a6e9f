-- 0002_change_item_name_and_more.sql
-- allow-drop: item.name
alter table "items" alter column "name" set not null;

update "items" set "stock" = 0 where "stock" is null;

alter table "items" alter column "stock" set not null;
