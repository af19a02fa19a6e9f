-- 0002_change_indexes.sql
drop index "items_name_91716f5f";

create unique index "items_name_region_548853c1" on "items" ("name", "region");

create index "items_region_adb6a492" on "items" ("region");
