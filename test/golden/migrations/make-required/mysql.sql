-- 0002_change_item_name_and_more.sql
-- allow-drop: item.name
drop index "items_stock_id_eac4cc85" on "items";

drop index "items_name_id_4bc2a8d0" on "items";

alter table "items" modify column "name" longtext not null;

update "items" set "stock" = 0 where "stock" is null;

alter table "items" modify column "stock" bigint not null;

create index "items_stock_id_eac4cc85" on "items" ("stock", "id");

create index "items_name_id_4bc2a8d0" on "items" ("name"(100), "id");
