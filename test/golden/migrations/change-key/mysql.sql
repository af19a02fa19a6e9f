-- 0002_change_indexes.sql
drop index "items_region_sku_2c15f692" on "items";

alter table "items" drop primary key;

alter table "items" modify column "region" varchar(255) not null;

alter table "items" add primary key ("sku", "region");

create index "items_region_sku_a5dca8b7" on "items" ("region", "sku");
